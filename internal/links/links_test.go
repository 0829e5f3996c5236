// Package links_test checks that the relative links of the repository's Markdown lead somewhere.
package links_test

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*?)\s*$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(fsys fs.FS, name string) (string, error) {
	text, err := fs.ReadFile(fsys, name)
	return codeBlock.ReplaceAllString(string(text), ""), err
}

// anchors are the names that GitHub gives to headings.
func anchors(text string) (names []string) {
	for _, found := range heading.FindAllStringSubmatch(text, -1) {
		title := strings.ToLower(link.ReplaceAllString(found[1], ""))
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(title, ""), " ", "-"))
	}
	return names
}

func resolves(fsys fs.FS, page, target string) bool {
	file, anchor, _ := strings.Cut(target, "#")
	if file != "" {
		page = path.Join(path.Dir(page), file)
	}
	if anchor == "" {
		_, err := fs.Stat(fsys, page)
		return err == nil
	}
	text, err := prose(fsys, page)
	return err == nil && slices.Contains(anchors(text), anchor)
}

func deadLinks(t *testing.T, fsys fs.FS) (dead []string, checked int) {
	err := fs.WalkDir(fsys, ".", func(page string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || page == ".":
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case path.Ext(page) != ".md":
			return nil
		}
		text, err := prose(fsys, page)
		for _, found := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(text, ""), -1) {
			if strings.Contains(found[1], ":") {
				continue
			}
			if checked++; !resolves(fsys, page, found[1]) {
				dead = append(dead, fmt.Sprintf("%s: %s", page, found[1]))
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return dead, checked
}

func TestEveryRelativeLinkAndAnchorResolves(t *testing.T) {
	if dead, checked := deadLinks(t, os.DirFS("../..")); dead != nil || checked == 0 {
		t.Errorf("of %d links, these lead nowhere:\n%s", checked, strings.Join(dead, "\n"))
	}
}

func TestDeadLinksAreFound(t *testing.T) {
	dead, _ := deadLinks(t, fstest.MapFS{
		"docs/a.md": {Data: []byte("# `laya`, at start-up\n```\n# comment\n[](code)\n```\n[](../b.md) [](#laya-at-start-up) [](#comment) `[](span)`")},
		"b.md":      {Data: []byte("[](docs) [](docs/a.md#gone) ![](c.svg) [](https://example.com)")},
	})
	if want := []string{"b.md: docs/a.md#gone", "b.md: c.svg", "docs/a.md: #comment"}; !slices.Equal(dead, want) {
		t.Errorf("got %q", dead)
	}
}
