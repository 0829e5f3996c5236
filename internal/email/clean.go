// Package email reduces the plain text of an email to what its sender wrote.
package email

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

var (
	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\ufeff", "")
	blankLines = pattern(`\n{3,}`)
)

// Clean removes quoted messages, legal notices and the signature. If that would leave nothing, it removes none of them.
func Clean(body string) string {
	lines := strings.Split(lineEnds.Replace(body), "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	own := withoutNotices(join(withoutQuotes(lines)))
	own = join(withoutSignature(strings.Split(own, "\n")))
	return cmp.Or(own, join(lines))
}

func join(lines []string) string {
	return blankLines().ReplaceAllString(strings.TrimSpace(strings.Join(lines, "\n")), "\n\n")
}

// pattern is compiled at its first use, since most programs that link this package clean no email.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// longestMarker bounds the lines that are tried as headers, farewells and the like.
const longestMarker = 400

// linePattern matches a whole line in any letter case.
func linePattern(expression string) func(line string) bool {
	compiled := pattern(`(?i)^(?:` + expression + `)$`)
	return func(line string) bool { return len(line) <= longestMarker && compiled().MatchString(line) }
}
