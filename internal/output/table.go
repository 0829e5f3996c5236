// Package output writes results: tables that a spreadsheet can open safely, and files that an interrupted run goes on with.
package output

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var plainNumber = regexp.MustCompile(`^ *[-+]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?%? *$`)

// TableRow returns a row of CSV or TSV with its line ending. A cell that a spreadsheet would run gets an apostrophe in front.
func TableRow(cells []string, delimiter byte) []byte {
	var row []byte
	for i, cell := range cells {
		if i > 0 {
			row = append(row, delimiter)
		}
		if cell = strings.ToValidUTF8(cell, "\uFFFD"); isFormula(cell) {
			cell = "'" + cell
		}
		// Every common delimiter is quoted, since a spreadsheet divides by the one of its own locale.
		if strings.ContainsAny(cell, ",;\t\"\r\n") {
			cell = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
		row = append(row, cell...)
	}
	return append(row, '\n')
}

func isFormula(cell string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }))
	return strings.ContainsRune("=+-@＝＋－＠", first) && !plainNumber.MatchString(cell)
}

// Header returns the input's columns and then the added ones. An added name that is taken, in any letter case, gets "laya_" in front.
func Header(columns, added []string) []string {
	header := slices.Clone(columns)
	for _, name := range added {
		for slices.ContainsFunc(header, func(taken string) bool { return strings.EqualFold(taken, name) }) {
			name = "laya_" + name
		}
		header = append(header, name)
	}
	return header
}
