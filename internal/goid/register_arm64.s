//go:build gc && !purego && !repoolportable

#include "textflag.h"

// func current() ID
TEXT ·current(SB), NOSPLIT, $0-8
	MOVD g, R0
	MOVD R0, ret+0(FP)
	RET
