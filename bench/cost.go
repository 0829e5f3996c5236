package bench

import (
	"fmt"
	"slices"
)

// CheckPrice refuses what cannot be the price of a machine for an hour.
func CheckPrice(hourly float64) error {
	if !(hourly > 0 && hourly <= 1e12) {
		return fmt.Errorf("the price of an hour must be a number above zero, not %v", hourly)
	}
	return nil
}

// AddCost gives, beside every rate of decisions, what a million cost on a machine that is kept busy at that price for
// an hour. It replaces the costs at any earlier price.
func (r *Report) AddCost(hourly float64) error {
	if err := CheckPrice(hourly); err != nil {
		return err
	}
	const unit = "price/million"
	var costs []Figure
	for _, f := range r.Figures {
		if f.Name == Decisions {
			samples := sample(f.Samples, func(rate float64) float64 { return hourly / 3600 / rate * 1e6 })
			costs = append(costs, Figure{Section: f.Section, Name: Cost, Labels: f.Labels, Unit: unit, Better: Lower, Samples: samples})
		}
	}
	if costs == nil {
		return fmt.Errorf("the run has no figure of %s a second to put a price on", Decisions)
	}
	r.Figures = append(slices.DeleteFunc(r.Figures, func(f Figure) bool { return f.Unit == unit }), costs...)
	r.Settings = r.Settings.With("hourly price", hourly)
	r.Notef("The cost is of a million decisions, in the currency of the hourly price, on a machine that is never idle.")
	return nil
}
