package laya

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/layago/laya-go/internal/hub"
	"github.com/layago/laya-go/weights"
)

const digestPrefix = "sha256:"

var wholeDigest = regexp.MustCompile(`^` + digestPrefix + `[0-9a-f]{64}$`)

// Identity is all that decides a model's answers, wherever its files are kept. Threads and kernels decide none.
type Identity struct {
	Digest      string // "sha256:HEX", of the weights, any adapter, the tokenizer, the configs and their temperatures
	Calibration string // the same of a calibration's temperatures and bins; empty if none was given
	Precision   Precision
}

func (id Identity) String() string {
	if id.Calibration == "" {
		return fmt.Sprintf("%s in %v precision with no calibration", id.Digest, id.Precision)
	}
	return fmt.Sprintf("%s in %v precision with calibration %.19s", id.Digest, id.Precision, id.Calibration)
}

// Identity identifies the loaded model.
func (a *Agent) Identity() (Identity, error) {
	if err := a.enter(); err != nil {
		return Identity{}, err
	}
	defer a.leave()
	c := a.checkpoint
	tensors, tensorsErr := c.Digest()
	tokenizer, tokenizerErr := c.TokenizerDigest()
	id := Identity{Digest: digestOf(tensors, tokenizer, c.Special, c.Config, c.AgentConfig), Precision: a.info.Precision}
	if a.calibrated {
		id.Calibration = a.calibration.digest()
	}
	return id, errors.Join(tensorsErr, tokenizerErr)
}

// Identify returns the identity of the agent that [Load] would return, without packing the model or loading it.
// The model may also be named by its Digest, and then none of its files is needed.
func Identify(ctx context.Context, model string, options ...Option) (Identity, error) {
	s, err := newSettings(options)
	if err != nil {
		return Identity{}, err
	}
	if digest := strings.ToLower(model); strings.HasPrefix(digest, digestPrefix) {
		return identifyByDigest(digest, s)
	}
	dir, err := hub.Resolve(ctx, model, s.downloading)
	if err != nil {
		return Identity{}, err
	}
	checkpoint, err := weights.Open(ctx, dir, s.weightsOptions())
	if err != nil {
		return Identity{}, err
	}
	a := &Agent{checkpoint: checkpoint, info: Info{Precision: s.precision}}
	defer a.Close()
	if err := a.calibrate(s); err != nil {
		return Identity{}, err
	}
	return a.Identity()
}

func identifyByDigest(digest string, s settings) (Identity, error) {
	id := Identity{Digest: digest, Precision: s.precision}
	switch {
	case !wholeDigest.MatchString(digest):
		return id, fmt.Errorf("%.80q is not a model's digest, which is %s and 64 hexadecimal digits", digest, digestPrefix)
	case len(s.calibrations) > 1:
		return id, errors.New("a model that is named by its digest takes one calibration")
	case len(s.calibrations) == 1:
		id.Calibration = s.calibrations[0].digest()
	}
	return id, nil
}

func (c *Calibration) digest() string { return digestOf(c.Temperatures, c.ByLanguage, c.Binning) }

// digestOf relies on fmt's printing maps in the order of their keys, and floats exactly.
func digestOf(values ...any) string {
	return fmt.Sprintf("%s%x", digestPrefix, sha256.Sum256(fmt.Appendln(nil, values...)))
}
