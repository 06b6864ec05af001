enum ggml_type { F32, F16, Q4_0, Q4_1, Q5_0 = 6, Q5_1, Q8_0, Q8_1, Q2_K, Q3_K, Q4_K, Q5_K, Q6_K = 15 };
enum op { OP_OPEN = 1, OP_READ = 2, OP_CLOSE = 3 };
typedef struct { uint16_t d; uint16_t dmin; uint8_t scales[11]; uint8_t qs[128]; } block_q4_K;
