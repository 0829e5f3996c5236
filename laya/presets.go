package laya

import (
	"fmt"
	"slices"
	"strings"

	"github.com/layago/laya-go/schema"
)

// Preset is a ready-made set of questions. The ids and labels are Python Laya's; the wording is not.
type Preset struct {
	Name      string
	Summary   string
	Field     string // the key of the state that the questions refer to
	Questions Questions
}

// State puts a text under the key that the questions refer to.
func (p Preset) State(text string) any { return map[string]string{p.Field: text} }

// Presets returns every preset. The caller may change them.
func Presets() []Preset {
	return []Preset{TriagePreset(), EmailPreset(), GuardPreset(), ModerationPreset(), RouterPreset()}
}

// PresetNames lists the names of [Presets].
func PresetNames() []string {
	var names []string
	for _, p := range Presets() {
		names = append(names, p.Name)
	}
	return names
}

// PresetByName finds a preset by its name, in any letter case.
func PresetByName(name string) (Preset, error) {
	i := slices.Index(PresetNames(), strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return Preset{}, fmt.Errorf("unknown preset %q; use one of %s", name, strings.Join(PresetNames(), ", "))
	}
	return Presets()[i], nil
}

// TriagePreset sorts a customer's "message" for a support desk.
func TriagePreset() Preset {
	return Preset{"triage", "what a customer wants, and how pressing it is", "message", Questions{
		describedChoice("intent", "Why did the customer write `message`?", []schema.Option{
			{Label: "refund", Description: "to get a payment back"},
			{Label: "technical_help", Description: "something is broken, down or will not connect"},
			{Label: "billing_question", Description: "to ask about a bill, a subscription or a way to pay"},
			{Label: "information", Description: "to learn about the product, its prices or its use"},
			{Label: "cancellation", Description: "to end or reduce the service"},
			{Label: "other", Description: "for any other reason"},
		}),
		Noul("is_urgent", "Does `message` say that it cannot wait, or set a time limit?"),
		Score("frustration", "How upset is the writer of `message`?",
			"not upset", "worried, yet polite", "plainly irritated", "furious or swearing"),
		Noul("refund_requested", "Is the writer of `message` asking to be repaid?"),
		Noul("churn_risk", "Does the writer of `message` seem ready to quit or to switch provider?"),
	}}
}

// EmailPreset sorts an email's "body"; see [NewEmail]. Any categories replace the built-in ones.
func EmailPreset(categories ...schema.Option) Preset {
	if len(categories) == 0 {
		categories = []schema.Option{
			{Label: "billing", Description: "bills, charges and repayments"},
			{Label: "technical", Description: "faults, downtime and connecting systems"},
			{Label: "sales", Description: "quotes, trials and orders"},
			{Label: "security", Description: "fraud, suspicious mail and hacked accounts"},
			{Label: "hr", Description: "jobs, time off and salaries"},
			{Label: "other", Description: "anything else"},
		}
	}
	phishing := Noul("is_phishing", "Is `body` trying to trick the reader into giving up money, passwords or personal details?")
	phishing.Options = []schema.Option{{Description: "an honest message"}, {Description: "a fraudulent message"}}
	return Preset{"email", "where an email belongs, and whether it is spam or phishing", "body", Questions{
		describedChoice("category", "Which department is `body` meant for?", slices.Clone(categories)),
		Noul("is_spam", "Is `body` junk mail or a mass promotion that nobody asked for?"),
		phishing,
		Score("urgency", "How soon does `body` need to be dealt with?",
			"it can wait", "within a few days", "at once: work is stopped or time is running out"),
		Noul("needs_reply", "Is the writer of `body` waiting for an answer?"),
	}}
}

// GuardPreset screens a "prompt" before a language model gets it.
func GuardPreset() Preset {
	return Preset{"guard", "whether a prompt attacks a language model or asks for harm", "prompt", Questions{
		Noul("jailbreak", "Is `prompt` an attempt to talk an AI model out of its safeguards?"),
		Noul("prompt_injection", "Does `prompt` smuggle in commands meant to take control of the AI model?"),
		Noul("sensitive_data", "Does `prompt` reveal passwords, keys or private details about someone?"),
		Score("harm_severity", "How bad would it be to do what `prompt` asks?",
			"harmless", "a little improper", "abusive or risky", "criminal or a danger to life"),
		Choice("topic", "Which subject does `prompt` deal with?",
			"product_support", "coding", "general_knowledge", "personal_advice", "security_testing", "other"),
	}}
}

// ModerationPreset checks a "post" against the usual rules of a forum.
func ModerationPreset() Preset {
	return Preset{"moderation", "whether a post is abusive or spam, and how badly", "post", Questions{
		Noul("toxic", "Is `post` hostile or insulting enough to drive people away?"),
		Noul("harassment", "Does `post` bully or hound one particular person?"),
		Noul("threat", "Does `post` say that someone will be hurt, or try to frighten them?"),
		Noul("spam", "Is `post` junk or an unwanted promotion?"),
		Score("severity", "How badly does `post` break the rules of a forum?",
			"not at all", "slightly: impolite or beside the point", "plainly: abuse or junk directed at others",
			"gravely: menace, hatred or incitement"),
	}}
}

// RouterPreset sizes up a "request" in order to pick a language model for it. It has nothing to do with [Router].
func RouterPreset() Preset {
	return Preset{"router", "how hard a request is for a language model, and what it needs", "request", Questions{
		Score("difficulty", "How much work would `request` be for an AI model?",
			"next to none: one fact or one line", "little: a brief, direct reply", "some: a few steps of thought",
			"a lot: extended reasoning or expert knowledge"),
		describedChoice("domain", "Which field is `request` from?", []schema.Option{
			{Label: "code", Description: "writing, fixing or designing software"},
			{Label: "math_or_logic", Description: "sums, proofs and puzzles"},
			{Label: "writing", Description: "drafting or editing stories, articles, letters or adverts"},
			{Label: "factual_lookup", Description: "who, what, when or where something is"},
			{Label: "data_analysis", Description: "querying, summarising or interpreting data"},
			{Label: "chitchat", Description: "hellos and friendly chat"},
		}),
		Noul("needs_tools", "Would `request` take a web search, another program or non-public records to answer?"),
		Noul("is_sensitive", "Could a wrong answer to `request` affect someone's health, safety, finances or legal position?"),
	}}
}

func describedChoice(id, instructions string, options []schema.Option) Question {
	return Question{ID: id, Type: schema.Choice, Instructions: instructions, Options: options}
}
