package laya_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

// The examples run offline on a tiny untrained model, whose answers mean nothing. Use "english" for Laya's own.
const model = "../testdata/english"

func Example() {
	ctx := context.Background()
	agent, err := laya.Load(ctx, model)
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close()

	ticketSchema, err := schema.Parse([]byte(`{"properties": {
		"department":  {"enum": ["billing", "support", "sales"], "description": "Which team should handle this?"},
		"urgency":     {"type": "integer", "minimum": 0, "maximum": 2},
		"needs_human": {"type": "boolean"}
	}}`))
	if err != nil {
		log.Fatal(err)
	}
	decision, err := agent.Decide(ctx, "I was charged twice, refund me.", ticketSchema)
	if err != nil {
		log.Fatal(err)
	}
	var ticket struct {
		Department string `json:"department"`
		Urgency    int    `json:"urgency"`
		NeedsHuman bool   `json:"needs_human"`
	}
	if err := decision.Values.Decode(&ticket); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", ticket)
	// Output: {Department:support Urgency:1 NeedsHuman:false}
}

func ExampleAgent_Predict() {
	ctx := context.Background()
	agent, err := laya.Load(ctx, model, laya.WithPrecision(laya.Exact))
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close()

	result, err := agent.Predict(ctx, "I was charged twice, refund me.", laya.Questions{
		laya.Choice("team", "Which team should handle this?", "billing", "support", "sales"),
		laya.Noul("human", "Does this need a human agent?"),
	}, laya.WithMinConfidence(0.9))
	if err != nil {
		log.Fatal(err)
	}
	team, _ := result.Answer("team")
	fmt.Printf("%s %.2f, unsure: %v\n", team.Choice, team.Probabilities, team.LowConfidence)
	// Output: support [0.36 0.37 0.27], unsure: true
}

func ExampleAgent_PredictBatch() {
	ctx := context.Background()
	agent, err := laya.Load(ctx, model)
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close()

	texts := []string{"Refund me.", strings.Repeat("This goes on and on. ", 200)}
	urgency := laya.Score("urgency", "How urgent is this?", "can wait", "soon", "critical")
	results, err := agent.PredictBatch(ctx, laya.States(texts), laya.Questions{urgency})
	if err != nil {
		log.Fatal(err)
	}
	for _, result := range results {
		fmt.Println("cut to fit:", result.Usage.Truncated())
	}
	// Output:
	// cut to fit: false
	// cut to fit: true
}

func ExampleParseRequest() {
	_, err := laya.ParseRequest([]byte(`{"state": "Hello", "questions": {"spam": {"type": "bool", "instructions": "Is it spam?"}}}`))
	if refusal, ok := errors.AsType[*laya.InputError](err); ok {
		fmt.Println(refusal.Path)
		fmt.Println(refusal.Reason)
	}
	// Output:
	// questions.spam
	// unknown type "bool"; use choice, score or noul
}
