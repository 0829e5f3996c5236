// Banking77 compares a tournament with one pass over all 77 intents, on one seeded test row for each intent.
//
//	go run ./examples/banking77 -model examples/support-desk DATA_DIR/banking_data/test.csv
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/textfile"
	"github.com/layago/laya-go/laya"
)

func main() {
	model := flag.String("model", "examples/support-desk", "the model to measure")
	threads := flag.Int("threads", 0, "threads to compute on; 0 for all")
	seed := flag.Uint64("seed", 1, "picks the rows")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("give the path of Banking77's test.csv")
	}
	if err := measure(context.Background(), flag.Arg(0), *model, *threads, *seed); err != nil {
		log.Fatal(err)
	}
}

func measure(ctx context.Context, path, model string, threads int, seed uint64) error {
	byIntent, err := readTexts(path)
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(seed, 0))
	intents := slices.Sorted(maps.Keys(byIntent))
	var states []any
	for _, intent := range intents {
		states = append(states, byIntent[intent][random.IntN(len(byIntent[intent]))])
	}

	agent, err := laya.Load(ctx, model, laya.WithPrecision(laya.Exact), laya.WithThreads(threads))
	if err != nil {
		return err
	}
	defer agent.Close()
	questions := laya.Questions{laya.Choice("intent", "What does the customer want?", intents...)}
	for _, way := range []struct {
		name    string
		options []laya.CallOption
	}{
		{"one pass", nil},
		{"tournament", []laya.CallOption{laya.WithTournament(laya.Tournament{})}},
	} {
		results, err := agent.PredictBatch(ctx, states, questions, way.options...)
		if err != nil {
			return err
		}
		right, tokens := 0, 0
		for i, result := range results {
			tokens += result.Tokens()
			if result.Answers[0].Choice == intents[i] {
				right++
			}
		}
		fmt.Printf("%-10s  %d of %d right, %d tokens a row, options read alike: %v\n",
			way.name, right, len(results), tokens/len(results), results[0].Usage.Collapsed)
	}
	return nil
}

// readTexts groups the texts by intent, with spaces for the underscores of its name.
func readTexts(path string) (map[string][]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(textfile.NewReader(file)).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(rows) < 2 || !slices.Equal(rows[0], []string{"text", "category"}) {
		return nil, errors.New("the file must have the columns text and category, and at least one row")
	}
	byIntent := map[string][]string{}
	for _, row := range rows[1:] {
		intent := strings.ToLower(strings.ReplaceAll(row[1], "_", " "))
		byIntent[intent] = append(byIntent[intent], row[0])
	}
	return byIntent, nil
}
