package peers

import (
	"fmt"
	"math"
	"slices"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/laya"
)

// parityDrift is the most that a probability of exact precision may differ from upstream's. Both are rounded to 0.0001.
const parityDrift = 0.001

// standings are the entrants of all groups, which become figures.
type standings struct {
	fast, exact entrant    // with the passes of every group
	peers       []*entrant // the reference first
}

func (s *standings) add(group []*entrant) {
	for i, pooled := range []*entrant{&s.fast, &s.exact} {
		if pooled.outcomes == nil {
			pooled.name, pooled.outcomes = group[i].name, make([][]outcome, len(group[i].outcomes))
		}
		for w, outcomes := range group[i].outcomes {
			pooled.outcomes[w] = append(pooled.outcomes[w], outcomes...)
		}
	}
	s.peers = append(s.peers, group[2:]...)
}

func (s *standings) report(workloads []workload, report *bench.Report) (faults Faults) {
	var finished []*entrant
	for _, peer := range s.peers {
		if peer.failure != nil {
			faults = append(faults, fmt.Sprintf("%s failed: %v.", peer.name, peer.failure))
		} else {
			finished = append(finished, peer)
		}
	}
	finished = append(finished, &s.exact, &s.fast)
	sheet := sheet{report, workloads}
	sheet.addWorkloads(&s.fast)
	speeds := sheet.addSpeeds(finished)
	reference := s.peers[0]
	if reference.failure != nil {
		return append(faults, "Without it, no answers were compared and no ratio is given.")
	}

	var keepers []*entrant
	for _, e := range finished {
		agreement := laya.Compare(sheet.answers(reference), sheet.answers(e))
		keeps := keepsAnswers(agreement.Flips, agreement.Questions)
		sheet.addAgreement(e.name, agreement, keeps, geometricMean(speeds[e.name]).value)
		if keeps && e.ours != nil {
			keepers = append(keepers, e)
		} else if !keeps {
			report.Notef("%s changes %d of %d decisions, so it does not keep the answers.", e.name, agreement.Flips, agreement.Questions)
		}
		if e == &s.exact {
			faults = append(faults, sheet.checkParity(reference, e, agreement)...)
		}
	}
	sheet.addRatios(Fast, keepers)
	sheet.addRatios(Exact, keepers)
	report.Notef("%s Ratios are over the fastest that does.", Rule)
	return faults
}

// A sheet writes figures about workloads.
type sheet struct {
	*bench.Report
	workloads []workload
}

// row returns a function that adds figures under the same labels.
func (s sheet) row(section string, labels bench.Labels) func(name, unit string, better bench.Direction, samples ...float64) {
	return func(name, unit string, better bench.Direction, samples ...float64) {
		if !slices.ContainsFunc(samples, math.IsNaN) {
			s.Add(bench.Figure{Section: section, Name: name, Labels: labels, Unit: unit, Better: better, Samples: samples})
		}
	}
}

func labelled(workload, peer string) bench.Labels {
	return bench.Labels{}.With(WorkloadLabel, workload).With(PeerLabel, peer)
}

// firstPass has one outcome for each request of a workload.
func (s sheet) firstPass(e *entrant, workload int) []outcome {
	return e.outcomes[workload][:len(s.workloads[workload].requests)]
}

func (s sheet) answers(e *entrant) (answers []laya.Answer) {
	for w := range s.workloads {
		for _, o := range s.firstPass(e, w) {
			answers = append(answers, o.answers...)
		}
	}
	return answers
}

func (s sheet) addWorkloads(fast *entrant) {
	for i, w := range s.workloads {
		var tokens, questions, rechecked float64
		for _, o := range s.firstPass(fast, i) {
			tokens += float64(o.tokens)
			for _, answer := range o.answers {
				if questions++; answer.Precision != laya.Fast {
					rechecked++
				}
			}
		}
		add := s.row(WorkloadSection, bench.Labels{}.With(WorkloadLabel, w.name))
		add(Requests, "count", bench.Neither, float64(len(w.requests)))
		add(Tokens, "tokens", bench.Neither, tokens/float64(len(w.requests)))
		add(Questions, "count", bench.Neither, questions)
		add(Rechecked, "count", bench.Neither, rechecked)
	}
}

// addSpeeds returns the speeds by entrant and then by workload.
func (s sheet) addSpeeds(entrants []*entrant) map[string][]estimate {
	speeds := map[string][]estimate{}
	for i, w := range s.workloads {
		n := len(w.requests)
		for _, e := range entrants {
			var rates, latencies []float64
			for pass := range slices.Chunk(e.outcomes[i], n) {
				tokens, seconds := byRequest(pass, n)
				rates, latencies = append(rates, sum(tokens)/sum(seconds)), append(latencies, 1000*sum(seconds)/float64(n))
			}
			speed := quotient(byRequest(e.outcomes[i], n))
			speeds[e.name] = append(speeds[e.name], speed)
			add := s.row(SpeedSection, labelled(w.name, e.name))
			add(Speed, "tokens/s", bench.Higher, rates...)
			add(Error, "%", bench.Neither, 100*speed.err)
			add(Latency, "ms", bench.Lower, latencies...)
		}
	}
	return speeds
}

func (s sheet) addAgreement(name string, agreement laya.Report, keeps bool, speed float64) {
	kept := 0.0
	if keeps {
		kept = 1
	}
	add := s.row(AgreementSection, bench.Labels{}.With(PeerLabel, name))
	add(Speed, "tokens/s", bench.Higher, speed)
	add(Questions, "count", bench.Neither, float64(agreement.Questions))
	add(Flips, "count", bench.Lower, float64(agreement.Flips))
	add(DriftMean, "probability", bench.Lower, agreement.DriftMean)
	add(DriftP99, "probability", bench.Lower, agreement.DriftP99)
	add(DriftMax, "probability", bench.Lower, agreement.DriftMax)
	add(Keeps, "bool", bench.Neither, kept)
}

// addRatios holds each peer against the passes of ours that were interleaved with it, and gives the smallest ratio.
func (s sheet) addRatios(name string, keepers []*entrant) {
	addRatio := func(labels bench.Labels, ratio estimate) {
		add := s.row(RatioSection, labels)
		add(Ratio, "x", bench.Higher, ratio.value)
		add(Error, "%", bench.Neither, 100*ratio.err)
	}
	var ratios []estimate
	for i, w := range s.workloads {
		smallest, fastest := estimate{value: math.Inf(1)}, ""
		for _, peer := range keepers {
			_, theirs := byRequest(peer.outcomes[i], len(w.requests))
			_, ours := byRequest(peer.ours[name].outcomes[i], len(w.requests))
			if ratio := quotient(theirs, ours); ratio.value < smallest.value {
				smallest, fastest = ratio, peer.name
			}
		}
		ratios = append(ratios, smallest)
		addRatio(labelled(w.name, name).With(OverLabel, fastest), smallest)
	}
	addRatio(labelled(Overall, name), geometricMean(ratios))
}

// checkParity names the first request on which exact precision and upstream differ.
func (s sheet) checkParity(reference, exact *entrant, all laya.Report) Faults {
	for i, w := range s.workloads {
		for j, want := range s.firstPass(reference, i) {
			got := exact.outcomes[i][j]
			if c := laya.Compare(want.answers, got.answers); c.Flips > 0 || c.DriftMax > parityDrift || got.tokens != want.tokens {
				return Faults{fmt.Sprintf("Exact precision disagrees with upstream, first on %s, request %d: "+
					"%d tokens against %d, %d decisions changed, and a probability off by %g where %g is allowed.",
					w.name, j+1, got.tokens, want.tokens, c.Flips, c.DriftMax, parityDrift)}
			}
		}
	}
	s.Notef("Exact precision agrees with upstream on all %d questions: the same token counts and decisions, and probabilities within %g.",
		all.Questions, parityDrift)
	return nil
}
