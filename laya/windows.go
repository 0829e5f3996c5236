package laya

// Windows says how to read a state that is too long for one sequence.
type Windows struct {
	Size   int // tokens of the state in each window; 0: what the model's budgets leave
	Stride int // tokens from one window's start to the next; 0: half of the size
}
