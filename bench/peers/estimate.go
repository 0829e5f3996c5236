package peers

import "math"

// An estimate is a value with its relative standard error, which is NaN if there was only one request.
type estimate struct{ value, err float64 }

// quotient estimates the sum of above over the sum of below, which are paired by request. Its error covers both the
// machine's noise and the luck of which requests were drawn, such as how many are close decisions.
func quotient(above, below []float64) estimate {
	sumAbove, sumBelow := sum(above), sum(below)
	squares := 0.0
	for i := range above {
		residual := above[i]/sumAbove - below[i]/sumBelow
		squares += residual * residual
	}
	if len(above) < 2 {
		return estimate{sumAbove / sumBelow, math.NaN()}
	}
	n := float64(len(above))
	return estimate{sumAbove / sumBelow, math.Sqrt(squares * n / (n - 1))}
}

func geometricMean(estimates []estimate) estimate {
	var logs, squares float64
	for _, e := range estimates {
		logs += math.Log(e.value)
		squares += e.err * e.err
	}
	n := float64(len(estimates))
	return estimate{math.Exp(logs / n), math.Sqrt(squares) / n}
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// byRequest returns the mean tokens and seconds of each of the requests, over all passes.
func byRequest(outcomes []outcome, requests int) (tokens, seconds []float64) {
	tokens, seconds = make([]float64, requests), make([]float64, requests)
	passes := float64(len(outcomes) / requests)
	for i, o := range outcomes {
		tokens[i%requests] = float64(o.tokens)
		seconds[i%requests] += o.seconds / passes
	}
	return tokens, seconds
}
