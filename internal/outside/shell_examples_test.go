package outside

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

var (
	// A command is an indented line, and the lines indented further that follow it.
	commandPattern = regexp.MustCompile(`(?m)^    \S.*(?:\n     .*)*`)
	usesTheProduct = regexp.MustCompile(`^(\w+=\S+ )*laya(-bench)? |\|\s+laya |^curl localhost|^source <\(laya|^go tool pprof`)
	filePattern    = regexp.MustCompile("`(\\w+\\.\\w+)`.*:\n\n```\\w+\n([^`]*)```")

	// These need other machines, Python's runtimes or a data set, so only their flags are checked.
	needsMore = regexp.MustCompile(`nats://|0\.0\.0\.0|laya-bench peers|banking77|laya jobs`)
	measures  = regexp.MustCompile(`^laya-bench (-|sweep|start|sustain|profile)`)
)

func TestTheManualsCommandsRun(t *testing.T) {
	testenv.Outside(t)
	bin, ran := t.TempDir(), 0
	home{t, checkout, os.Environ()}.run(`go build -o "` + bin + `" ./cmd/...`)
	all := pages()
	delete(all, "performance") // bench/page runs its commands
	for name, page := range all {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.env = append(h.env, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "no_proxy=localhost")
			h.furnish(page)
			for _, command := range commandPattern.FindAllString(page, -1) {
				command, _, _ = strings.Cut(strings.TrimSpace(command), "  #")
				switch command = strings.TrimRight(command, " &"); {
				case !usesTheProduct.MatchString(command):
					continue
				case needsMore.MatchString(command):
					h.run(command + " --help")
				case measures.MatchString(command):
					h.run(command + " --shape tiny --budget 100ms")
				case strings.HasPrefix(command, "laya-bench roofline"):
					h.run(command + " --budget 100ms")
				case strings.Contains(command, "laya serve"):
					startUntil(t, h.command("exec env "+command), `"listening"`)
				default:
					h.run(strings.Replace(command, "curl ", "curl --fail-with-body ", 1))
				}
				ran++
			}
		})
	}
	if ran < 40 {
		t.Errorf("only %d commands were found", ran)
	}
}

// furnish writes the files that a page shows, and those that any page may take for granted.
func (h home) furnish(page string) {
	h.write("examples/ticket.schema.json", ticketSchema)
	h.write("ticket.schema.json", ticketSchema)
	h.write("labelled.csv", labelledRows())
	h.write("tickets.csv", "id,message\n1,"+`"`+message+`"`+"\n")
	h.write("tickets.jsonl", `{"state": "`+message+`", "questions": `+oneQuestion+"}\n")
	h.write("cards.json", `{"temperature": [1, 1, 1]}`)
	for _, model := range []string{"/examples/support-desk", "/MODEL"} {
		must(0, os.Symlink(testenv.Testdata("english"), h.dir+model))
	}
	for _, file := range filePattern.FindAllStringSubmatch(page, -1) {
		h.write(file[1], file[2])
	}
}
