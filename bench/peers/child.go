package peers

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A child is a Python process that ends with its context, or with us.
type child struct {
	*exec.Cmd
	stderr tail
}

func newChild(ctx context.Context, python string, args ...string) *child {
	c := &child{Cmd: exec.CommandContext(ctx, python, args...)}
	c.Env = append(os.Environ(), "HF_HUB_DISABLE_TELEMETRY=1", "ORT_DISABLE_TELEMETRY=1", "PYTHONIOENCODING=utf-8",
		"PYTHONDONTWRITEBYTECODE=") // or upstream would compile torch's sources at every start
	c.Stderr, c.SysProcAttr, c.WaitDelay = &c.stderr, dieWithParent(), time.Second
	return c
}

// output runs the child to its end.
func (c *child) output() ([]byte, error) {
	out, err := c.Output()
	return out, c.explain(err)
}

// explain adds the last words of a child that has ended, which is where Python and pip give the cause.
func (c *child) explain(err error) error {
	text := strings.TrimSpace(string(c.stderr))
	if err == nil || text == "" {
		return err
	}
	lines := strings.Split(text, "\n")
	first := max(0, len(lines)-3)
	for i := first; i < len(lines)-1; i++ {
		if strings.HasPrefix(lines[i], " ") { // a frame of a traceback
			first = i + 1
		}
	}
	return fmt.Errorf("%w: %s", err, strings.Join(strings.Fields(strings.Join(lines[first:], " ")), " "))
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 2048
	*t = append(*t, p...)
	*t = bytes.Clone((*t)[max(0, len(*t)-kept):])
	return len(p), nil
}
