package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/layago/laya-go/internal/hub"
	"github.com/layago/laya-go/weights"
)

// Identity returns a text that differs if the flags lead to other weights or calibrations, wherever those are kept.
// A router's models from the hub are known by name, since they may never need to be downloaded.
func (r *RoutingFlags) Identity(ctx context.Context) (string, error) {
	identity, err := r.modelIdentity(ctx)
	if contents := r.calibrations.contents(); contents != nil {
		identity += fmt.Sprintf(" %x", sha256.Sum256(contents))
	}
	return identity, err
}

func (r *RoutingFlags) modelIdentity(ctx context.Context) (string, error) {
	if isDigest(r.Model) {
		return strings.ToLower(r.Model), nil
	} else if !r.Routes() {
		return digest(ctx, r.Model)
	}
	sources, err := r.sources()
	if err != nil {
		return "", err
	}
	for name, source := range sources {
		if info, err := os.Stat(source); err == nil && info.IsDir() {
			if sources[name], err = digest(ctx, source); err != nil {
				return "", err
			}
		}
	}
	return fmt.Sprintf("%s %q %q", Auto, r.fallback, sources), nil
}

func digest(ctx context.Context, model string) (string, error) {
	quietly := func(string, int64, int64) {}
	dir, err := hub.Resolve(ctx, model, quietly)
	if err != nil {
		return "", err
	}
	checkpoint, err := weights.Open(ctx, dir, weights.Options{
		Cache: weights.DefaultCache(),
		Base: func(ctx context.Context, name, revision string) (string, error) {
			return hub.ResolveBase(ctx, name, revision, quietly)
		},
	})
	if err != nil {
		return "", err
	}
	tensors, tensorsErr := checkpoint.Digest()
	tokenizer, tokenizerErr := checkpoint.TokenizerDigest()
	sum := sha256.Sum256(fmt.Append(nil, tensors, tokenizer, checkpoint.Config, checkpoint.AgentConfig))
	return fmt.Sprintf("%x", sum), errors.Join(tensorsErr, tokenizerErr, checkpoint.Close())
}
