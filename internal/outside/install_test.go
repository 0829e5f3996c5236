package outside

import (
	"regexp"
	"strings"
	"testing"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"

	"github.com/layago/laya-go/internal/testenv"
)

const message = "I was charged twice, refund me."

var ticketSchema = read(checkout + "/examples/ticket.schema.json")

// wantedValues is the library's own decision, on the checkpoint that a home has as Laya's.
func wantedValues(t *testing.T) string {
	agent := must(laya.Load(t.Context(), testenv.Testdata("english"), laya.WithPrecision(laya.Exact), laya.WithCacheDir("")))
	defer agent.Close()
	return must(agent.Decide(t.Context(), message, must(schema.Parse([]byte(ticketSchema))))).Values.String()
}

// decides runs the main job with programs in bin.
func (h home) decides(bin string) {
	h.write("ticket.schema.json", ticketSchema)
	if got, want := h.run(bin+`/laya decide --schema ticket.schema.json "`+message+`"`), wantedValues(h.T); got != want {
		h.Errorf("got %s, want %s", got, want)
	}
	if got := h.run(bin + "/laya version"); !regexp.MustCompile(` v\d+\.`).MatchString(got) {
		h.Errorf("it knows no version: %s", got)
	}
	if got := h.run(bin + "/laya-bench --help"); !strings.Contains(got, "peers") {
		h.Errorf("laya-bench printed %s", got)
	}
}

// This and the next test see only what is committed.
func TestGoInstallFromAGitURLGivesProgramsThatWork(t *testing.T) {
	h := newHome(t)
	h.env = append(h.env, "GOBIN="+h.dir+"/bin", "CLONE=file://"+checkout)
	recipe := regexp.MustCompile(`(?m)(?:^    .*\\\n)+ +go install .*@`).FindString(pages()["install"])
	if recipe == "" {
		t.Fatal("docs/install.md has no go install from a URL")
	}
	h.run(recipe + `"$(git -C "` + checkout + `" rev-parse HEAD)"`)
	h.decides("bin")
}

func TestAReleaseArchiveHoldsProgramsThatWork(t *testing.T) {
	h := newHome(t)
	h.run(`git clone -q "` + checkout + `" clone
		clone/scripts/release "$(go env GOOS)/$(go env GOARCH)"
		(cd clone/dist && sha256sum --check SHA256SUMS)
		mkdir bin && tar -xzf clone/dist/*.tar.gz -C bin --strip-components 1
		rm -rf clone`)
	h.decides("bin")
}

// importer follows the manual to make a module of a program that imports the library.
func (h home) importer(program string) {
	h.write("main.go", program)
	recipe := regexp.MustCompile(`(?m)^    go mod edit .*\n    go .*`).FindString(pages()["install"])
	if recipe == "" {
		h.Fatal("docs/install.md does not say how to import the library")
	}
	h.run("go mod init stranger\n" + strings.ReplaceAll(recipe, "../laya-go", checkout))
}

func TestAModuleThatImportsTheLibraryWorksAndLinksLittle(t *testing.T) {
	h := newHome(t)
	h.importer(`package main

import ("context"; "fmt"; "` + module + `/laya")

func main() {
	ctx := context.Background()
	` + goExamples(pages()["README"])[0] + `
	if err != nil { panic(err) }
	fmt.Printf("{\"department\": %q, \"urgency\": %d, \"needs_human\": %t}", ticket.Department, ticket.Urgency, ticket.NeedsHuman)
}`)
	if got, want := h.run("go build && ./stranger"), wantedValues(t); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	linked := h.run("go version -m stranger")
	if heavy := regexp.MustCompile(`cobra|progressbar|prometheus|modelcontextprotocol|nats|gonum|pprof`).FindAllString(linked, -1); heavy != nil || !strings.Contains(linked, "cpuid") {
		t.Errorf("it links %q:\n%s", heavy, linked)
	}
}
