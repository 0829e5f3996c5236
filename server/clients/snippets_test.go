package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

const (
	documentedURL = "http://127.0.0.1:8000"
	text          = "I was charged twice, refund me."
	questions     = `{
		"team": {"type": "choice", "instructions": "Which team should handle this?", "criteria": {"billing": null, "support": null, "sales": null}},
		"urgency": {"type": "score", "instructions": "How urgent is it?", "criteria": ["low", "medium", "high"]},
		"refund": {"type": "noul", "instructions": "Is a refund asked for?"}}`
	ticket = `{"type": "object", "properties": {"team": {"enum": ["billing", "support", "sales"]}, "refund": {"type": "boolean"}}}`
)

type snippet struct{ heading, language, source string }

func documentedSnippets() (snippets []snippet) {
	code := regexp.MustCompile("(?s)```(python|js)\n(.*?)```")
	for section := range strings.SplitSeq(string(must(os.ReadFile("../../docs/clients.md"))), "\n## ") {
		heading, _, _ := strings.Cut(section, "\n")
		for _, found := range code.FindAllStringSubmatch(section, -1) {
			snippets = append(snippets, snippet{heading, found[1], found[2]})
		}
	}
	return snippets
}

// command changes only the snippet's address and model folder. Its environment has none of the user's settings, keys or proxies.
func (s snippet) command(t *testing.T, p program, url, key string) *exec.Cmd {
	if s.heading != "MCP" && !strings.Contains(s.source, documentedURL) {
		t.Fatal("the snippet gives no address, so it would call its vendor")
	}
	cmd := p.script(t, s.language, strings.NewReplacer(documentedURL, url, `"examples/support-desk"`, strconv.Quote(tiny)).Replace(s.source))
	cmd.Env = []string{"PATH=" + filepath.Dir(p.path), "HOME=" + t.TempDir(), "LAYA_API_KEY=" + key}
	return cmd
}

// expectedOutput is a pattern for what the snippets under each heading print, from the library's own answers.
func expectedOutput(t *testing.T) map[string]string {
	agent := must(laya.Load(t.Context(), tiny))
	defer agent.Close()
	a := must(agent.Do(t.Context(), must(laya.ParseRequest(fmt.Appendf(nil, `{"state": %q, "questions": %s}`, text, questions)))))[0].Answers
	answers := regexp.QuoteMeta(fmt.Sprint(a[0].Choice, " ", a[1].Score, " ", a[2].Noul))

	d := must(agent.Decide(t.Context(), text, must(schema.Parse([]byte(ticket)))))
	values := strings.NewReplacer(`"`, "'", "true", "True", "false", "False").Replace(d.Values.String())
	confidence := fmt.Sprintf("{'team': %v, 'refund': %v}", d.Answers[0].AnswerConfidence, d.Answers[1].AnswerConfidence)
	decision := regexp.QuoteMeta(values + " " + confidence)
	return map[string]string{
		"TypeSafe":  answers + `\n.*english.*`,
		"OpenAI":    answers,
		"LangChain": decision + `\n\['(billing|support)', '(billing|support)'\]\n(True|False)\n[a-z_]+\n` + regexp.QuoteMeta(fmt.Sprint(a[2].Noul)),
		"MCP":       decision,
	}
}

func TestTheManualsSnippetsGetTheLibrarysAnswers(t *testing.T) {
	p := build(t)
	expected, snippets := expectedOutput(t), documentedSnippets()
	if len(snippets) != 5 {
		t.Fatalf("%d snippets were found", len(snippets))
	}
	url, strictURL := p.serve(t, "LAYA_API_KEY="+apiKey), p.serve(t, "LAYA_JEV_STRICT=1")
	for _, s := range snippets {
		t.Run(s.heading+"/"+s.language, func(t *testing.T) {
			t.Parallel()
			check := func(url string) {
				if got := run(t, s.command(t, p, url, apiKey)); !regexp.MustCompile("^" + expected[s.heading] + "$").MatchString(got) {
					t.Errorf("it printed\n%s\nwant\n%s", got, expected[s.heading])
				}
			}
			check(url)
			switch s.heading {
			case "MCP":
				return
			case "TypeSafe":
				check(strictURL)
			}
			if out, err := s.command(t, p, url, "wrong").CombinedOutput(); err == nil || !regexp.MustCompile(`AuthenticationError|error \(?401`).Match(out) {
				t.Errorf("with a wrong key: %v\n%s", err, out)
			}
		})
	}
}
