/* Total store order, for one thread whose plain stores can linger. The includer defines memory[].
 *
 * A store that reaches a locked instruction before its thread loads anything cannot be told from one that is not
 * buffered, so the models write those straight to memory. */
#define BUFFER_LENGTH 3

byte buffered, buffered_address[BUFFER_LENGTH], buffered_value[BUFFER_LENGTH];
hidden byte place;

/* A locked instruction waits for this in its own thread, and membarrier in every thread. */
#define is_drained (buffered == 0)

inline store(address, value) {
  d_step {
    buffered < BUFFER_LENGTH;
    buffered_address[buffered] = address;
    buffered_value[buffered] = value;
    buffered++
  }
}

/* The thread sees its own stores. Use it within a d_step. */
inline load_own(address, result) {
  result = memory[address];
  place = 0;
  do
  :: place < buffered -> result = (buffered_address[place] == address -> buffered_value[place] : result); place++
  :: else -> break
  od;
  place = 0
}

active proctype drain() {
end:
  do
  :: d_step {
       buffered > 0;
       memory[buffered_address[0]] = buffered_value[0];
       buffered--;
       for (place : 1 .. buffered) {
         buffered_address[place - 1] = buffered_address[place];
         buffered_value[place - 1] = buffered_value[place]
       }
       buffered_address[buffered] = 0;
       buffered_value[buffered] = 0
     }
  od
}
