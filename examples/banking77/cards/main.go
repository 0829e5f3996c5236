// Cards prints the rows of Banking77 whose intents are among those of a schema, as a table for laya calibrate.
//
//	go run ./examples/banking77/cards examples/banking77/cards/schema.json DATA_DIR/banking_data/test.csv > cards.csv
package main

import (
	"encoding/csv"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/layago/laya-go/internal/textfile"
	"github.com/layago/laya-go/schema"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("give the paths of the schema and of Banking77's test.csv")
	}
	if err := printRows(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func printRows(schemaPath, dataPath string) error {
	text, err := os.ReadFile(schemaPath)
	if err != nil {
		return err
	}
	s, err := schema.Parse(text)
	if err != nil {
		return err
	}
	file, err := os.Open(dataPath)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := csv.NewReader(textfile.NewReader(file))
	reader.FieldsPerRecord = 2
	rows, err := reader.ReadAll()
	if err != nil {
		return err
	}
	intent := s.Questions()[0]
	rows = slices.DeleteFunc(rows, func(row []string) bool {
		return !slices.Contains(intent.Options, schema.Option{Label: strings.ReplaceAll(row[1], "_", " ")})
	})
	return csv.NewWriter(os.Stdout).WriteAll(append([][]string{{"text", intent.ID}}, rows...))
}
