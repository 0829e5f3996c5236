package cli

import (
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
)

const (
	redrawEvery = 200 * time.Millisecond
	logEvery    = 30 * time.Second
)

// Meter shows how many rows are done, their rate and the time left, on standard error: as a bar on a terminal,
// and elsewhere as a line now and then. Only Total may be used concurrently.
type Meter struct {
	Total atomic.Int64 // 0 while unknown

	cmd            *cobra.Command
	terminal       bool
	before, done   int64
	started, shown time.Time
	drawn          bool
}

// NewMeter returns a meter of a run that starts with some rows already done.
func NewMeter(cmd *cobra.Command, done int) *Meter {
	now := time.Now()
	return &Meter{cmd: cmd, terminal: TerminalWidth(cmd.ErrOrStderr()) > 0, before: int64(done), done: int64(done), started: now, shown: now}
}

// Add counts a row.
func (m *Meter) Add() {
	m.done++
	switch since := time.Since(m.shown); {
	case m.terminal && since >= redrawEvery:
		m.draw()
	case since >= logEvery:
		Notef(m.cmd, "%s", m.status())
	default:
		return
	}
	m.shown = time.Now()
}

func (m *Meter) draw() {
	line, room := m.status(), TerminalWidth(m.cmd.ErrOrStderr())-1
	line = line[:max(0, min(len(line), room))] // one that wrapped could not be erased
	if total, width := m.Total.Load(), min(room-len(line)-1, 24); total > 0 && width > 0 {
		line = Bar(float64(m.done)/float64(total), width) + " " + line
	}
	fmt.Fprintf(m.cmd.ErrOrStderr(), "\r%s\x1b[K\r", line)
	m.drawn = true
}

func (m *Meter) status() string {
	rate := float64(m.done-m.before) / time.Since(m.started).Seconds()
	total := m.Total.Load()
	if total < m.done {
		return fmt.Sprintf("%d rows, %.1f rows/s", m.done, rate)
	}
	left := time.Duration(float64(total-m.done) / rate * float64(time.Second))
	return fmt.Sprintf("%d of %d rows, %.1f rows/s, %v left", m.done, total, rate, left.Round(time.Second))
}

// Clear removes the bar, so that something else can be printed.
func (m *Meter) Clear() {
	if m.drawn {
		fmt.Fprint(m.cmd.ErrOrStderr(), "\r\x1b[K")
		m.drawn = false
	}
}
