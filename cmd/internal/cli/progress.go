package cli

import (
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/layago/laya-go/laya"
)

// Progress shows downloads and packing on standard error: as a bar on a terminal, and elsewhere as a line for each quarter.
type Progress struct {
	cmd      *cobra.Command
	terminal bool

	mu      sync.Mutex
	task    string
	quarter int64
	bar     *progressbar.ProgressBar
}

// NewProgress returns a Progress that has shown nothing yet.
func NewProgress(cmd *cobra.Command) *Progress {
	return &Progress{cmd: cmd, terminal: TerminalWidth(cmd.ErrOrStderr()) > 0}
}

// Report shows how far a task has come.
func (p *Progress) Report(now laya.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now.Task != p.task {
		p.clearBar()
		p.task, p.quarter = now.Task, -1
	}
	// Drawing errors are dropped: a broken display must not stop the work.
	if p.terminal && now.Total > 0 {
		if p.bar == nil {
			p.bar = progressbar.NewOptions64(now.Total,
				progressbar.OptionSetWriter(p.cmd.ErrOrStderr()), progressbar.OptionSetDescription(Printable(now.Task)),
				progressbar.OptionShowBytes(now.Bytes), progressbar.OptionThrottle(100*time.Millisecond),
				progressbar.OptionSetWidth(20), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
		}
		_ = p.bar.Set64(now.Done)
		return
	}
	percent := int64(0)
	if now.Total > 0 {
		percent = 100 * now.Done / now.Total
	}
	if percent/25 > p.quarter {
		p.quarter = percent / 25
		Notef(p.cmd, "%s: %d%%", now.Task, percent)
	}
}

// End removes the bar, if there is one.
func (p *Progress) End() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clearBar()
}

func (p *Progress) clearBar() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
