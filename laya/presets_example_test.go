package laya_test

import (
	"context"
	"fmt"
	"log"

	"github.com/layago/laya-go/laya"
)

func ExamplePreset() {
	ctx := context.Background()
	agent, err := laya.Load(ctx, model)
	if err != nil {
		log.Fatal(err)
	}
	defer agent.Close()

	triage := laya.TriagePreset()
	result, err := agent.Predict(ctx, triage.State("I was charged twice."), triage.Questions)
	if err != nil {
		log.Fatal(err)
	}
	for _, answer := range result.Answers {
		fmt.Println(answer.Question.ID, answer.Question.Type)
	}
	// Output:
	// intent choice
	// is_urgent noul
	// frustration score
	// refund_requested noul
	// churn_risk noul
}

func ExampleNewEmail() {
	email := laya.NewEmail("Re: Sign-in", `It still does not work.

Kind regards,
A. Customer

On 4 May 2026, Support <help@example.com> wrote:
> Please try again.`)
	fmt.Printf("%q\n", email.Body)
	// Output: "It still does not work."
}
