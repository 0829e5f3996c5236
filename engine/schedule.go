package engine

const (
	maxGroupRows = 288 // even, like every linear's groupRows, so that rowGroup keeps within it
	// taskOverhead is what a task costs beyond its rows, in rows: mostly reading the weights.
	taskOverhead = 2
)

// rowGroups returns into how many groups to split rows, when each group meets each of units in a task of its
// own. It is the number that lets the busiest thread finish soonest, with no group above most rows.
func rowGroups(units, rows, most, threads int) int {
	fewest := ceilDiv(rows, most)
	best, soonest := fewest, 0
	for groups := fewest; groups <= min(rows, fewest+threads); groups++ {
		finish := ceilDiv(units*groups, threads) * (ceilDiv(rows, groups) + taskOverhead)
		if groups == fewest || finish < soonest {
			best, soonest = groups, finish
		}
	}
	return best
}

// rowGroup returns one of the groups. Large ones start on even rows, since some kernels multiply rows in pairs.
func rowGroup(rows, group, groups int) (first, end int) {
	if rows < 24*groups {
		return share(rows, group, groups)
	}
	first, end = share(ceilDiv(rows, 2), group, groups)
	return 2 * first, min(2*end, rows)
}

// rowTasks is how many tasks a job on single rows has: enough that a fast core can take over from a slow one.
func rowTasks(rows, threads int) int { return min(rows, 4*threads) }

// share returns one of parts nearly equal runs of n.
func share(n, part, parts int) (first, end int) { return n * part / parts, n * (part + 1) / parts }
