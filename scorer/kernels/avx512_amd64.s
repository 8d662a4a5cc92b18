//go:build !purego

// The routines of template_amd64.h on 512-bit registers.

#define BYTES 64
#define V0 Z0
#define V1 Z1
#define V2 Z2
#define V3 Z3
#define V4 Z4
#define V5 Z5
#define V6 Z6
#define V7 Z7
#define V8 Z8
#define V9 Z9
#define V10 Z10
#define V11 Z11
#define V12 Z12
#define V13 Z13
#define V14 Z14
#define V15 Z15

#define TILES ·tilesAVX512
#define ROW ·rowAVX512
#define FORWARD ·forwardAVX512
#define BACKWARD ·backwardAVX512
#define EXP ·expAVX512
#define SUMS ·sumsAVX512
#define GAINS ·gainsAVX512

#include "template_amd64.h"
