package bench_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/layago/laya-go/bench"
)

func ExampleSuite_Sweep() {
	model, err := bench.Seeded("tiny") // "english" has the real shape
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	suite, report := bench.Suite{Model: model, Budget: 20 * time.Millisecond}, bench.NewReport()
	if err := suite.Sweep(context.Background(), report, bench.ByLength, "32", "64"); err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Select("length", bench.Speed) {
		fmt.Println(f.Labels, f.Unit, f.Median() > 0)
	}
	// Output:
	// length=32 tokens/s true
	// length=64 tokens/s true
}
