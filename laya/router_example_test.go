package laya_test

import (
	"context"
	"fmt"
	"log"

	"github.com/layago/laya-go/laya"
)

func ExampleRouter() {
	// Leave Models out to use Laya's own checkpoints.
	router, err := laya.NewRouter(laya.RouterConfig{
		Models: map[string]string{"english": model, "multilingual": "../testdata/multilingual"},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer router.Close()

	states := []any{"I was charged twice.", "Ich möchte mein Geld zurück.", "请给我退款"}
	results, err := router.PredictBatch(context.Background(), states, laya.Questions{laya.Noul("refund", "Is a refund due?")})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Printf("%s (%s)\n", result.Routing.Model, result.Routing.Reason)
	}
	// Output:
	// english (the text is English)
	// multilingual (the text is not English: it looks like de)
	// multilingual (the text is not English: its script is han)
}

func ExampleRouter_Route() {
	router, err := laya.NewRouter(laya.RouterConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer router.Close()

	routing, err := router.Route(context.Background(), "OK", laya.WithLang("en-GB"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(routing.Model, routing.Repo, router.Loaded())
	// Output: english convaiinnovations/laya []
}
