package peers

import "errors"

// Options say what to compare.
type Options struct {
	Peers       []string // from [Names]; none means all. The [Reference] always runs.
	Workloads   []string // built-in names, or files; none means all that are built in
	Repeats     int      // timed passes over each workload
	MaxRequests int      // of each workload; 0 means all
	Memory      float64  // bytes that all runtimes may take together
}

// Plan is a comparison whose options have been checked and whose requests have been read.
type Plan struct {
	Options
	variants  []variant
	leftOut   []string
	workloads []workload
}

// NewPlan finds mistakes in the options before anything slow is done.
func NewPlan(o Options) (p *Plan, err error) {
	switch {
	case o.Repeats < 1 || o.Repeats > 1000:
		return nil, errors.New("--repeats must be from 1 to 1000")
	case o.MaxRequests < 0:
		return nil, errors.New("--max-requests must not be negative")
	case !(o.Memory > 0):
		return nil, errors.New("--memory must be more than 0")
	}
	p = &Plan{Options: o}
	if p.variants, p.leftOut, err = choose(o.Peers, cpuHasBF16()); err != nil {
		return nil, err
	}
	p.workloads, err = readWorkloads(o.Workloads, o.MaxRequests)
	return p, err
}
