package outside

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

func goExamples(page string) (examples []string) {
	for _, found := range regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(page, -1) {
		examples = append(examples, found[1])
	}
	return examples
}

// checked returns an example's statements, each followed by what a reader would add: a use of the names that it
// declares, and a check of its error.
func checked(t *testing.T, example string) string {
	source := "package p; func _() {\n" + example + "}"
	file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
	if err != nil {
		t.Fatalf("%v in\n%s", err, example)
	}
	var out strings.Builder
	for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
		fmt.Fprintln(&out, source[statement.Pos()-1:statement.End()-1])
		assignment, ok := statement.(*ast.AssignStmt)
		if !ok {
			continue
		}
		for _, target := range assignment.Lhs {
			if name, ok := target.(*ast.Ident); ok && name.Name == "err" {
				fmt.Fprintln(&out, "if err != nil { return err }")
			} else if ok && name.Name != "_" {
				fmt.Fprintln(&out, "_ =", name.Name)
			}
		}
	}
	return out.String()
}

func TestTheManualsGoExamplesRun(t *testing.T) {
	h, all := newHome(t), pages()
	program, count := read("testdata/examples.go.txt")+"\nvar examples = []example{\n", 0
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for i, example := range goExamples(all[name]) {
			program += fmt.Sprintf("{\"%s.md, example %d\", func(agent *laya.Agent) error {\n%sreturn nil\n}},\n", name, i+1, checked(t, example))
			count++
		}
	}
	h.importer(program + "}")
	h.write("ticket.schema.json", ticketSchema)
	h.write("labelled.csv", labelledRows())
	h.run(`cp -r "` + testenv.Testdata("english") + `" our-fine-tune`)
	if got := h.run("go run ."); count < 10 || !strings.HasSuffix(got, fmt.Sprint(count, " examples ran")) {
		t.Errorf("%d examples were found, and the program printed\n%s", count, got)
	}
}

// labelledRows are enough to calibrate on. The labels are arbitrary.
func labelledRows() string {
	rows := "text,department,urgency,needs_human,channel\n"
	for i, text := range texts(400, 20, " ", english)() {
		rows += fmt.Sprintf("%s %d,%s,%d,%t,email\n", text, i, []string{"billing", "support", "sales"}[i%3], i/3%3, i%2 == 0)
	}
	return rows
}
