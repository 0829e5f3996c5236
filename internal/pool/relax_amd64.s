//go:build !purego

#include "textflag.h"

TEXT ·relax(SB), NOSPLIT, $0
	PAUSE
	RET
