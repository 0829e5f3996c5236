// Package hub finds a model's folder, downloading it from the Hugging Face hub if need be.
// It shares its cache and its environment variables with Python's huggingface_hub.
package hub

import (
	"context"
	"fmt"
	"path/filepath"
)

// Progress is told how many bytes of a file have arrived. It may be nil.
type Progress func(file string, done, total int64)

// Resolve turns a folder, a name (english, multilingual, typed-decisions), "" (the default) or a hub id
// (org/repo[/subfolder][@revision]) into a local folder. A cached model is used without the network,
// except that naming a branch or tag looks for a newer commit.
func Resolve(ctx context.Context, model string, progress Progress) (dir string, err error) {
	id, dir, err := identify(model)
	if dir != "" || err != nil {
		return dir, err
	}
	dir, err = fetch(ctx, id, false, progress)
	if err != nil && id.repo == defaultRepo && ctx.Err() == nil {
		err = fmt.Errorf("%w\nTry a local checkpoint, such as --model examples/support-desk in a clone of laya-go, "+
			"or set HF_ENDPOINT to a mirror, or copy the folder that `laya pull --to DIR` writes on another machine", err)
	}
	return dir, err
}

// ResolveBase is Resolve for an adapter's base, which may be a bare ModernBERT.
// A relative path is not looked for: it would be relative to the adapter, not to the working directory.
func ResolveBase(ctx context.Context, nameOrPath, revision string, progress Progress) (dir string, err error) {
	if filepath.IsAbs(nameOrPath) {
		return nameOrPath, checkFolder(nameOrPath)
	}
	id, ok := parseID(nameOrPath, revision)
	if !ok {
		return "", fmt.Errorf("%q is neither a folder beside the adapter nor a hub id", withRevision(nameOrPath, revision))
	}
	return fetch(ctx, id, true, progress)
}

// Commit returns the commit to which a model was last resolved, without the network. It is "" for a folder.
func Commit(model string) string {
	id, dir, err := identify(model)
	if dir != "" || err != nil {
		return ""
	}
	c, err := clientFromEnvironment()
	if err != nil {
		return ""
	}
	return c.snapshot(id, false).knownCommit()
}

func fetch(ctx context.Context, id modelID, allowBare bool, progress Progress) (string, error) {
	c, err := clientFromEnvironment()
	if err != nil {
		return "", err
	}
	if progress != nil {
		c.progress = progress
	}
	dir, err := c.snapshot(id, allowBare).resolve(ctx)
	if err != nil {
		return "", fmt.Errorf("cannot get %s from %s: %w", id, c.endpoint.Redacted(), err)
	}
	return dir, nil
}
