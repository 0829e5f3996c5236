//go:build !purego

#include "textflag.h"

// YIELD does nothing on cores with one hardware thread, whereas ISB drains the pipeline.
TEXT ·relax(SB), NOSPLIT, $0
	ISB $15
	RET
