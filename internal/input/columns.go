package input

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// tidy gives a name one spelling, whatever its padding and its Unicode form.
func tidy(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return name // columns are looked up for each row, and most need nothing
	}
	return norm.NFC.String(strings.Join(strings.Fields(name), " "))
}

// matching returns the indices of the names that are the wanted one: in its own letter case if any is, or else in another.
func matching(names []string, wanted string) []int {
	var exact, folded []int
	wanted = tidy(wanted)
	for i, name := range names {
		if name = tidy(name); name == wanted {
			exact = append(exact, i)
		} else if strings.EqualFold(name, wanted) {
			folded = append(folded, i)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}

// FindColumn returns the index of the one name that is the wanted one, in any letter case.
func FindColumn(names []string, wanted string) (int, error) {
	switch found := matching(names, wanted); len(found) {
	case 0:
		return 0, fmt.Errorf("there is no column %q among %.40q", wanted, names[:min(len(names), 30)])
	case 1:
		return found[0], nil
	default:
		return 0, fmt.Errorf("columns %d and %d are both named %q; rename one", found[0]+1, found[1]+1, wanted)
	}
}

// distinct returns a key for each column: its name, with its position added if that is blank or was used before.
func distinct(names []string) []string {
	keys, used := slices.Clone(names), map[string]bool{}
	for i := range keys {
		for keys[i] == "" || used[keys[i]] {
			keys[i] = strings.TrimSpace(fmt.Sprintf("%s (column %d)", keys[i], i+1))
		}
		used[keys[i]] = true
	}
	return keys
}
