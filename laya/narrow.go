package laya

import "context"

// Tournament narrows a choice by rounds.
type Tournament struct {
	GroupSize int // options in a group; 0: 16
}

// Shortlist narrows a choice by embeddings.
type Shortlist struct {
	Embed func(ctx context.Context, texts []string) ([][]float32, error)
	Size  int // options kept; 0: 20
}
