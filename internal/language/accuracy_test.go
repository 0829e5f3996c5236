package language

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/layago/laya-go/internal/testenv"
)

type labelled struct {
	set     string
	english bool
	text    string
}

// heldOut is the half of the rows that no setting was chosen on.
func heldOut(text string) bool { return sha256.Sum256([]byte(text))[0]%2 == 1 }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func decode[T any](data []byte) (v T) {
	err := json.Unmarshal(data, &v)
	return must(v, err)
}

func publicRows(t *testing.T) (rows []labelled) {
	data := testenv.Shared(t, "data")
	read := func(name string) []byte { return must(os.ReadFile(filepath.Join(data, name))) }
	for line := range bytes.Lines(read("languages.jsonl")) {
		row := decode[struct{ Lang, Kind, Text string }](line)
		if row.Lang == "en" {
			rows = append(rows, labelled{"English " + row.Kind, true, row.Text})
		} else {
			rows = append(rows, labelled{"other " + row.Kind, false, row.Text})
		}
	}
	for _, row := range must(csv.NewReader(bytes.NewReader(read("banking_data/test.csv"))).ReadAll())[1:] {
		rows = append(rows, labelled{"Banking77", true, row[0]})
	}
	for _, row := range decode[struct{ Test [][]string }](read("clinc/data/data_full.json")).Test {
		rows = append(rows, labelled{"CLINC150", true, row[0]})
	}
	for _, fold := range must(filepath.Glob(filepath.Join(data, "nlupp/data/*/fold*.json"))) {
		for _, row := range decode[[]struct{ Text string }](must(os.ReadFile(fold))) {
			rows = append(rows, labelled{"NLU++", true, row.Text})
		}
	}
	return rows
}

type tally struct{ wrong, rows int }

func (t *tally) add(other tally) { t.wrong, t.rows = t.wrong+other.wrong, t.rows+other.rows }

// upstreamMistakes is what scripts/measure_upstream.py prints for laya 0.4.15.
var upstreamMistakes = map[string]tally{
	"other sentences": {25, 609}, "other word-pairs": {0, 603},
	"English sentences": {5, 178}, "English word-pairs": {162, 162},
	"Banking77": {16, 1479}, "CLINC150": {137, 2292}, "NLU++": {171, 1525},
}

func TestFewerMistakesOfBothKindsThanUpstream(t *testing.T) {
	bySet, isEnglish := map[string]tally{}, map[string]bool{}
	for _, row := range publicRows(t) {
		if !heldOut(row.text) {
			continue
		}
		count := bySet[row.set]
		count.rows++
		if (detect(row.text).Verdict == English) != row.english {
			count.wrong++
		}
		bySet[row.set], isEnglish[row.set] = count, row.english
	}
	for _, english := range []bool{false, true} {
		var ours, theirs tally
		for set, upstream := range upstreamMistakes {
			if isEnglish[set] == english {
				t.Logf("%s: %d of %d; upstream %d", set, bySet[set].wrong, bySet[set].rows, upstream.wrong)
				ours.add(bySet[set])
				theirs.add(upstream)
			}
		}
		if ours.rows != theirs.rows || ours.wrong >= theirs.wrong {
			t.Errorf("English %v: %+v, against upstream's %+v", english, ours, theirs)
		}
	}
}
