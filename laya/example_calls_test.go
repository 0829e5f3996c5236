package laya_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/layago/laya-go/laya"
	"github.com/layago/laya-go/schema"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func loadModel(options ...laya.Option) *laya.Agent {
	agent, err := laya.Load(context.Background(), model, append(options, laya.WithPrecision(laya.Exact))...)
	check(err)
	return agent
}

type Ticket struct {
	Department string `json:"department" enum:"billing,support,sales" description:"Which team should handle this?"`
	Urgency    int    `json:"urgency" minimum:"0" maximum:"2"`
	NeedsHuman bool   `json:"needs_human"`
}

func ExampleDecide() {
	agent := loadModel()
	defer agent.Close()

	ticket, err := laya.Decide[Ticket](context.Background(), agent, "I was charged twice, refund me.")
	check(err)
	fmt.Printf("%+v\n", ticket)
	// Output: {Department:support Urgency:1 NeedsHuman:false}
}

type Team string

func (Team) EnumValues() []Team { return []Team{"billing", "support"} }

func (t Team) Description() string {
	return map[Team]string{"billing": "charges and refunds", "support": "something is broken"}[t]
}

func ExampleDecide_abstaining() {
	agent := loadModel()
	defer agent.Close()

	type Triage struct {
		Team *Team `json:"team"`
		Spam bool  `json:"spam" describe:"true=an advert or a scam"`
	}
	triage, err := laya.Decide[Triage](context.Background(), agent, "Hello?", laya.WithMinConfidence(0.99))
	fmt.Println("team:", triage.Team)
	if abstained, ok := errors.AsType[*laya.AbstainedError](err); ok {
		fmt.Println("no answer for", abstained.Properties)
	}
	// Output:
	// team: <nil>
	// no answer for [spam]
}

func ExampleDecideBatch() {
	agent := loadModel()
	defer agent.Close()

	type Email struct{ Subject, Body string }
	emails := []Email{{"Refund", "I was charged twice."}, {"Help", "The printer stops."}}
	tickets, err := laya.DecideBatch[Ticket](context.Background(), agent, emails)
	check(err)
	fmt.Println(tickets)
	// Output: [{support 1 false} {support 1 false}]
}

func ExampleDecideStream() {
	agent := loadModel()
	defer agent.Close()

	lines := strings.SplitSeq("I was charged twice, refund me.\ncaf\xe9", "\n")
	for ticket, err := range laya.DecideStream[Ticket](context.Background(), agent, lines) {
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(ticket.Department)
	}
	// Output:
	// support
	// state: is not valid UTF-8
}

func ExampleDecision() {
	agent := loadModel()
	defer agent.Close()

	s, err := schema.For[Ticket]()
	check(err)
	decision, err := agent.Decide(context.Background(), "I was charged twice, refund me.", s)
	check(err)
	department, _ := decision.Answer("department")
	fmt.Printf("%v\n%.2f\n", decision.Values, department.Probabilities)
	// Output:
	// {"department": "support", "urgency": 1, "needs_human": false}
	// [0.36 0.37 0.27]
}

var team = laya.Questions{laya.Choice("team", "Which team should handle this?", "billing", "support", "sales")}

func ExampleDecisionOf() {
	agent := loadModel()
	defer agent.Close()

	result, err := agent.Predict(context.Background(), "I was charged twice, refund me.", team)
	check(err)
	fmt.Println(laya.DecisionOf(result).Values)
	// Output: {"team": "support"}
}

func ExampleWithWindows() {
	agent := loadModel()
	defer agent.Close()

	text := strings.Repeat("Thank you for the quick reply. ", 30) + "I was charged twice, refund me."
	_, err := agent.Predict(context.Background(), text, team, laya.WithoutTruncation())
	fmt.Println("refused:", laya.IsRefusal(err))

	result, err := agent.Predict(context.Background(), text, team, laya.WithWindows(laya.Windows{}))
	check(err)
	fmt.Println("windows:", result.Usage.Windows, "cut:", result.Usage.Truncated())
	// Output:
	// refused: true
	// windows: 3 cut: false
}

func desks(n int) laya.Questions {
	var labels []string
	for i := range n {
		labels = append(labels, fmt.Sprint("desk ", i))
	}
	return laya.Questions{laya.Choice("desk", "Which desk should handle this?", labels...)}
}

func ExampleWithTournament() {
	agent := loadModel()
	defer agent.Close()

	result, err := agent.Predict(context.Background(), "Refund me.", desks(77), laya.WithTournament(laya.Tournament{}))
	check(err)
	rounds := result.Tournament[0]
	fmt.Printf("%d options, %d round, %d finalists\n", rounds.Total, rounds.Rounds, len(rounds.Kept))
	// Output: 77 options, 1 round, 5 finalists
}

func ExampleWithShortlist() {
	agent := loadModel()
	defer agent.Close()

	// Call an embedding model here. This one counts digits.
	embed := func(_ context.Context, texts []string) ([][]float32, error) {
		vectors := make([][]float32, len(texts))
		for i, text := range texts {
			for _, digit := range "0123456789" {
				vectors[i] = append(vectors[i], float32(strings.Count(text, string(digit))))
			}
		}
		return vectors, nil
	}
	shortlist := laya.Shortlist{Embed: laya.CachedEmbed(embed, 1000), Size: 2}
	result, err := agent.Predict(context.Background(), "Send it to 42.", desks(77), laya.WithShortlist(shortlist))
	check(err)
	fmt.Println(result.Answers[0].Question.OptionTexts())
	// Output: [desk 24 desk 42]
}

func ExampleHooks() {
	cardNumber := regexp.MustCompile(`\d{13,19}`)
	agent := loadModel(laya.WithHooks(laya.Hooks{
		Start: func(_ context.Context, call *laya.Call) error {
			for i, state := range call.Request.States {
				text, err := laya.StateText(state)
				if err != nil {
					return err
				}
				call.Request.States[i] = cardNumber.ReplaceAllString(text, "(card)")
			}
			return nil
		},
		End: func(_ context.Context, call *laya.Call) error {
			fmt.Println("the model read:", call.Request.States[0])
			return nil
		},
	}))
	defer agent.Close()

	_, err := agent.Predict(context.Background(), "Refund 4111111111111111.", team)
	check(err)
	// Output: the model read: Refund (card).
}

func ExampleAnswerCache() {
	agent := loadModel(laya.WithHooks(laya.NewAnswerCache(10_000).Hooks()))
	defer agent.Close()

	for range 2 {
		result, err := agent.Predict(context.Background(), "Refund me.", team)
		check(err)
		fmt.Println("cached:", result.Cached)
	}
	// Output:
	// cached: false
	// cached: true
}

func ExampleLogHooks() {
	agent := loadModel()
	defer agent.Close()

	withoutTimes := func(_ []string, a slog.Attr) slog.Attr {
		if slices.Contains([]string{slog.TimeKey, "elapsed"}, a.Key) {
			return slog.Attr{}
		}
		return a
	}
	logger := slog.New(slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: withoutTimes}))
	_, err := agent.Predict(context.Background(), "Refund me.", team, laya.WithCallHooks(laya.LogHooks(logger)))
	check(err)
	// Output: level=INFO msg="laya answered" states=1 questions=1 tokens=23 cached=0 truncated=0 abstained=0
}
