package main

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"text/template"

	"github.com/layago/laya-go/bench"
	"github.com/layago/laya-go/bench/chart"
)

//go:embed *.tmpl
var templates embed.FS

const headlineStart, headlineEnd = "<!-- headline -->", "<!-- /headline -->"

// blankLines are left where a run has no notes.
var blankLines = regexp.MustCompile(`\n{3,}`)

// render makes the page, its charts and the root's README from the runs that are saved under out. It writes nothing.
func render(root, out string) (files, error) {
	made, all := files{}, runs{}
	for _, section := range sections {
		for _, r := range section.runs {
			report, err := bench.ReadReport(filepath.Join(out, savedPath(r.name)))
			if errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("the page is not written until every section has its runs; measure with --only %s: %w", section.name, err)
			} else if err != nil {
				return nil, err
			}
			all[r.name] = saved{report, report.Figures}
			if !r.drawn {
				continue
			}
			charts, err := chart.Draw(report)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", savedPath(r.name), err)
			}
			for _, c := range charts {
				made[savedFolder+"/"+c.Name+".svg"] = c.SVG
			}
		}
	}
	t, err := template.New("").Option("missingkey=error").Funcs(functions()).ParseFS(templates, "*.tmpl")
	if err != nil {
		return nil, err
	}
	var page, headline bytes.Buffer
	if err := errors.Join(t.ExecuteTemplate(&page, "performance.md.tmpl", all), t.ExecuteTemplate(&headline, "headline.md.tmpl", all)); err != nil {
		return nil, err
	}
	readme, err := os.ReadFile(filepath.Join(root, readmePath))
	if err != nil {
		return nil, err
	}
	made[pagePath] = append(bytes.TrimSpace(blankLines.ReplaceAll(page.Bytes(), []byte("\n\n"))), '\n')
	made[readmePath], err = withHeadline(readme, headline.Bytes())
	return made, err
}

// withHeadline replaces what is between the README's markers.
func withHeadline(readme, headline []byte) ([]byte, error) {
	before, rest, _ := bytes.Cut(readme, []byte(headlineStart))
	_, after, found := bytes.Cut(rest, []byte(headlineEnd))
	if !found || bytes.Contains(rest, []byte(headlineStart)) {
		return nil, fmt.Errorf("%s needs one %s, and %s after it", readmePath, headlineStart, headlineEnd)
	}
	return slices.Concat(before, []byte(headlineStart+"\n"), headline, []byte(headlineEnd), after), nil
}
