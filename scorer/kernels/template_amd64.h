// Kernels for any register width. The including file names the routines and
// defines V0 to V15 and BYTES, the size of one.

#include "go_asm.h"
#include "textflag.h"

#define LOAD_PRODUCT \
	MOVQ p+0(FP), DI            \
	MOVQ product_a(DI), SI      \
	MOVQ product_c(DI), DX      \
	MOVQ product_aStep(DI), R8  \
	MOVQ product_bStride(DI), R9

#define ZERO_SUMS \
	VXORPS X0, X0, X0 \
	VXORPS X1, X1, X1 \
	VXORPS X2, X2, X2 \
	VXORPS X3, X3, X3 \
	VXORPS X4, X4, X4 \
	VXORPS X5, X5, X5 \
	VXORPS X6, X6, X6 \
	VXORPS X7, X7, X7

#define TILE_ROW(a, left, right) \
	VBROADCASTSS a, V10         \
	VFMADD231PS  V8, V10, left  \
	VFMADD231PS  V9, V10, right

// A column of tiles of the product, each four rows by two registers.
TEXT TILES(SB), NOSPLIT, $0-8
	LOAD_PRODUCT
	MOVQ product_aStride(DI), R10
	LEAQ (R10)(R10*2), R11
	MOVQ product_cStride(DI), R12
	LEAQ (R12)(R12*2), R13
	MOVQ product_tiles(DI), R14

tile:
	ZERO_SUMS
	CMPB    product_add(DI), $0
	JEQ     start
	VMOVUPS (DX), V0
	VMOVUPS BYTES(DX), V1
	VMOVUPS (DX)(R12*1), V2
	VMOVUPS BYTES(DX)(R12*1), V3
	VMOVUPS (DX)(R12*2), V4
	VMOVUPS BYTES(DX)(R12*2), V5
	VMOVUPS (DX)(R13*1), V6
	VMOVUPS BYTES(DX)(R13*1), V7

start:
	MOVQ SI, AX
	MOVQ product_b(DI), BX
	MOVQ product_depth(DI), CX
	PCALIGN $64

term:
	VMOVUPS (BX), V8
	VMOVUPS BYTES(BX), V9
	TILE_ROW((AX), V0, V1)
	TILE_ROW((AX)(R10*1), V2, V3)
	TILE_ROW((AX)(R10*2), V4, V5)
	TILE_ROW((AX)(R11*1), V6, V7)
	ADDQ    R8, AX
	ADDQ    R9, BX
	DECQ    CX
	JNZ     term

	VMOVUPS V0, (DX)
	VMOVUPS V1, BYTES(DX)
	VMOVUPS V2, (DX)(R12*1)
	VMOVUPS V3, BYTES(DX)(R12*1)
	VMOVUPS V4, (DX)(R12*2)
	VMOVUPS V5, BYTES(DX)(R12*2)
	VMOVUPS V6, (DX)(R13*1)
	VMOVUPS V7, BYTES(DX)(R13*1)
	LEAQ    (SI)(R10*4), SI
	LEAQ    (DX)(R12*4), DX
	DECQ    R14
	JNZ     tile
	VZEROUPPER
	RET

#define EACH_SUM(do) do(0, V0); do(1, V1); do(2, V2); do(3, V3); do(4, V4); do(5, V5); do(6, V6); do(7, V7)
#define LOAD_SUM(n, sum) VMOVUPS (n*BYTES)(DX), sum
#define ADD_TERM(n, sum) VFMADD231PS (n*BYTES)(BX), V8, sum
#define STORE_SUM(n, sum) VMOVUPS sum, (n*BYTES)(DX)

// One row of the product, eight registers wide.
TEXT ROW(SB), NOSPLIT, $0-8
	LOAD_PRODUCT
	MOVQ product_b(DI), BX
	MOVQ product_depth(DI), CX
	ZERO_SUMS
	CMPB product_add(DI), $0
	JEQ  term
	EACH_SUM(LOAD_SUM)

term:
	VBROADCASTSS (SI), V8
	EACH_SUM(ADD_TERM)
	ADDQ R8, SI
	ADDQ R9, BX
	DECQ CX
	JNZ  term
	EACH_SUM(STORE_SUM)
	VZEROUPPER
	RET

// R8 points at the constants. V13 to V15 are scratch.
#define TANH(x) \
	VMAXPS      numbers_tanhLow(R8), x, x   \
	VMINPS      numbers_tanhHigh(R8), x, x  \
	VMULPS      x, x, V13                   \
	VMOVUPS     numbers_t13(R8), V14        \
	VMOVUPS     numbers_t6(R8), V15         \
	VFMADD213PS numbers_t11(R8), V13, V14   \
	VFMADD213PS numbers_t4(R8), V13, V15    \
	VFMADD213PS numbers_t9(R8), V13, V14    \
	VFMADD213PS numbers_t2(R8), V13, V15    \
	VFMADD213PS numbers_t7(R8), V13, V14    \
	VFMADD213PS numbers_t0(R8), V13, V15    \
	VDIVPS      V15, x, x                   \
	VFMADD213PS numbers_t5(R8), V13, V14    \
	VFMADD213PS numbers_t3(R8), V13, V14    \
	VFMADD213PS numbers_t1(R8), V13, V14    \
	VMULPS      V14, x, x

// V12 holds one half.
#define SIGMOID(from, x) \
	VMULPS      from, V12, x \
	TANH(x)                  \
	VFMADD213PS V12, V12, x  \
	VMOVUPS     x, from

// The parts of the state row at AX. R9, R10 and R11 are 1, 3 and 5 widths.
#define INPUT (AX)
#define FORGET (AX)(R9*1)
#define OUTPUT (AX)(R9*2)
#define CANDIDATE (AX)(R10*1)
#define MEMORY (AX)(R9*4)
#define SQUASHED (AX)(R11*1)

#define LOAD_CELL \
	MOVQ c+0(FP), DI          \
	MOVQ ·constants(SB), R8   \
	MOVQ cell_state(DI), SI   \
	MOVQ cell_before(DI), BX  \
	MOVQ cell_other(DI), DX   \
	MOVQ cell_width(DI), R9   \
	LEAQ (R9)(R9*2), R10      \
	LEAQ (R9)(R9*4), R11      \
	MOVQ cell_rows(DI), R12

// CX is the offset of the units at hand within each part.
#define NEXT_UNITS \
	ADDQ $BYTES, CX               \
	CMPQ CX, R9                   \
	JLT  units                    \
	ADDQ cell_stateStride(DI), SI  \
	ADDQ cell_beforeStride(DI), BX \
	ADDQ cell_otherStride(DI), DX  \
	DECQ R12                      \
	JNZ  row

TEXT FORWARD(SB), NOSPLIT, $0-8
	LOAD_CELL
	VMOVUPS numbers_half(R8), V12

row:
	XORQ CX, CX

units:
	LEAQ    (SI)(CX*1), AX
	SIGMOID(INPUT, V0)
	SIGMOID(FORGET, V1)
	VMULPS  (BX)(CX*1), V1, V4
	VMOVUPS CANDIDATE, V3
	CMPB    cell_relu(DI), $0
	JNE     relu
	TANH(V3)
	VFMADD231PS V0, V3, V4
	VMOVAPS V4, V5
	TANH(V5)
	JMP     store

relu:
	VMAXPS      numbers_zero(R8), V3, V3
	VFMADD231PS V0, V3, V4
	VMAXPS      numbers_zero(R8), V4, V5

store:
	SIGMOID(OUTPUT, V2)
	VMOVUPS V3, CANDIDATE
	VMOVUPS V4, MEMORY
	VMOVUPS V5, SQUASHED
	VMULPS  V2, V5, V5
	VMOVUPS V5, (DX)(CX*1)
	NEXT_UNITS
	VZEROUPPER
	RET

// Replaces a gate, held in v, by a·b·(v − v²).
#define GATE_GRADIENT(v, a, b, gate) \
	VFNMADD231PS v, v, v \
	VMULPS       a, v, v \
	VMULPS       b, v, v \
	VMOVUPS      v, gate

TEXT BACKWARD(SB), NOSPLIT, $0-8
	LOAD_CELL
	VMOVUPS numbers_one(R8), V12

row:
	XORQ CX, CX
	LEAQ (DX)(R9*1), R13

units:
	LEAQ    (SI)(CX*1), AX
	VMOVUPS INPUT, V0
	VMOVUPS FORGET, V1
	VMOVUPS OUTPUT, V2
	VMOVUPS CANDIDATE, V3
	VMOVUPS SQUASHED, V5
	VMOVUPS (DX)(CX*1), V6

	// V8 and V9 become the slopes at the candidate and at the memory.
	CMPB         cell_relu(DI), $0
	JNE          relu
	VMOVAPS      V12, V8
	VMOVAPS      V12, V9
	VFNMADD231PS V3, V3, V8
	VFNMADD231PS V5, V5, V9
	JMP          gradients

relu:
	VMULPS numbers_huge(R8), V3, V8
	VMULPS numbers_huge(R8), V5, V9
	VMINPS V12, V8, V8
	VMINPS V12, V9, V9

gradients:
	VMULPS      V6, V2, V7
	VFMADD213PS (R13)(CX*1), V9, V7
	VMULPS      V7, V1, V10
	VMOVUPS     V10, (R13)(CX*1)
	VMULPS      V7, V0, V10
	VMULPS      V8, V10, V10
	VMOVUPS     V10, CANDIDATE
	GATE_GRADIENT(V0, V7, V3, INPUT)
	GATE_GRADIENT(V1, V7, (BX)(CX*1), FORGET)
	GATE_GRADIENT(V2, V6, V5, OUTPUT)
	NEXT_UNITS
	VZEROUPPER
	RET

// exp(x) = 2ⁿ·exp(r), where n is the integer nearest to x/ln 2 and r is what is left.
TEXT EXP(SB), NOSPLIT, $0-24
	MOVQ values_base+0(FP), SI
	MOVQ values_len+8(FP), CX
	MOVQ ·constants(SB), R8

next:
	VMOVUPS      (SI), V0
	VMAXPS       numbers_expLow(R8), V0, V0
	VMINPS       numbers_expHigh(R8), V0, V0
	VMULPS       numbers_log2e(R8), V0, V1
	VCVTPS2DQ    V1, V2
	VCVTDQ2PS    V2, V1
	VFNMADD231PS numbers_ln2Major(R8), V1, V0
	VFNMADD231PS numbers_ln2Rest(R8), V1, V0
	VMOVUPS      numbers_e7(R8), V3
	VFMADD213PS  numbers_e6(R8), V0, V3
	VFMADD213PS  numbers_e5(R8), V0, V3
	VFMADD213PS  numbers_e4(R8), V0, V3
	VFMADD213PS  numbers_e3(R8), V0, V3
	VFMADD213PS  numbers_half(R8), V0, V3
	VFMADD213PS  numbers_one(R8), V0, V3
	VFMADD213PS  numbers_one(R8), V0, V3
	VPSLLD       $23, V2, V2
	VPADDD       V2, V3, V3
	VMOVUPS      V3, (SI)
	ADDQ         $BYTES, SI
	SUBQ         $(BYTES/4), CX
	JNZ          next
	VZEROUPPER
	RET

// AX is the offset at hand, V0 each lane's top score and V1 the factor.
#define LOAD_SEARCH \
	MOVQ         s+0(FP), DI              \
	MOVQ         ·constants(SB), R8       \
	MOVQ         search_scores(DI), DX    \
	MOVQ         (search_scores+8)(DI), CX \
	MOVQ         search_a(DI), SI         \
	MOVQ         search_b(DI), BX         \
	VBROADCASTSS search_factor(DI), V1    \
	VMOVUPS      numbers_lowest(R8), V0   \
	SHLQ         $2, CX                   \
	XORQ         AX, AX

// Keeps the scores in V2.
#define NEXT_SCORES \
	VMOVUPS V2, (DX)(AX*1) \
	VMAXPS  V2, V0, V0     \
	ADDQ    $BYTES, AX     \
	CMPQ    AX, CX         \
	JLT     next           \
	MOVQ    tops+8(FP), DI \
	VMOVUPS V0, (DI)       \
	VZEROUPPER

TEXT SUMS(SB), NOSPLIT, $0-16
	LOAD_SEARCH

next:
	VMOVUPS (SI)(AX*1), V2
	VADDPS  (BX)(AX*1), V2, V2
	VMULPS  V1, V2, V2
	NEXT_SCORES
	RET

TEXT GAINS(SB), NOSPLIT, $0-16
	LOAD_SEARCH
	MOVQ    search_kernel(DI), R9
	VMOVUPS numbers_one(R8), V4

next:
	VSUBPS (SI)(AX*1), V1, V2
	VSUBPS (BX)(AX*1), V2, V2
	VMAXPS numbers_zero(R8), V2, V2
	VMULPS V2, V2, V2
	VSUBPS (R9)(AX*1), V4, V3
	VMAXPS numbers_leastDistance(R8), V3, V3
	VDIVPS V3, V2, V2
	NEXT_SCORES
	RET
