package email

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const message = "I cannot sign in."

var clutter = map[string]string{
	"a notice with no blank line": "\nThis message is confidential and intended solely for the addressee.",
	"a notice on the same line":   " This message is confidential and intended solely for the addressee.",
	"a wrapped notice":            "\n\nThis e-mail may be confidential\nand privileged. If you are not the intended\nrecipient, delete it.",
	"a Spanish notice":            "\n\nEste mensaje es confidencial y solo para su destinatario.", //nolint:misspell // Spanish
	"quoted lines":                "\n\n> Did it work?\n>> No.",
	"an attribution":              "\n\nOn Mon, 4 May 2026 at 09:12, Support <help@example.com> wrote:\n\n> Try again.",
	"a wrapped attribution":       "\n\nOn Mon, 4 May 2026 at 09:12, Support <\nhelp@example.com> wrote:\n> Try again.",
	"an unmarked quote":           "\n\nLe 4 mai 2026, Support a écrit\u00a0:\nEssayez encore.",
	"a German attribution":        "\n\nAm 04.05.2026 um 09:12 schrieb Support <help@example.com>:\n> Noch einmal.",
	"a block of headers":          "\n\n________________\nFrom: Support\nSent: Monday\nTo: Me\nSubject: Help\n\nTry again.",
	"a divider":                   "\n-----Original Message-----\nTry again.",
	"a marked signature":          "\n-- \nwe make the best widgets in town.",
	"a farewell and details":      "\n\nKind regards,\nA. Customer\nHead of Sales, Example Ltd.\n+44 20 7946 0000\nexample.com",
	"a farewell with a name":      "\nThanks, Zoë",
	"a footer":                    "\n\nSent from my iPhone",
	"all of them":                 "\n\nCheers,\nZoë\n\nGet Outlook for iOS\n\nPlease consider the environment before printing.\n\n> Try again.",
}

func TestOnlyTheMessageIsLeft(t *testing.T) {
	for name, after := range clutter {
		for _, lineEnd := range []string{"\n", "\r\n", "\r"} {
			if got := Clean(strings.ReplaceAll("\ufeff"+message+after, "\n", lineEnd)); got != message {
				t.Errorf("%s, with %q: %q", name, lineEnd, got)
			}
		}
	}
}

func TestTheSendersOwnWordsAreKept(t *testing.T) {
	for _, body := range []string{
		"Hello,\nThanks!\nAlso, my card was charged twice.",
		"Hello,\nThanks for nothing",
		"Hello,\nThanks\nplease cancel it",
		"Please change my booking.\nFrom: Leeds\nTo: York\nDate: 4 May",
		"This message is confidential, so please do not share my password.",
		"Hi.\nOn the form I wrote:\nplease call me",
		"Hi.\nSent from my phone but it never arrived",
		"I received this message in error and want to be removed.",
		"The path is C:\\new\\notes.\n\nWhy does it fail?",
		"Thanks",
	} {
		if got := Clean(body); got != body {
			t.Errorf("%q became %q", body, got)
		}
	}
}

func TestRepliesBetweenAndBelowQuotesAreKept(t *testing.T) {
	got := Clean("On 4 May 2026, Support wrote:\n> Which card?\nThe blue one.\n> When?\nOn Friday.")
	if want := "The blue one.\nOn Friday."; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestANoticeAfterAnUnfinishedLineGoesAlone(t *testing.T) {
	if got := Clean("refund please\nThis email is confidential and intended for you."); got != "refund please" {
		t.Errorf("%q", got)
	}
}

func TestABodyOfNothingButClutterIsKept(t *testing.T) {
	const body = "> Where is my order?"
	if got := Clean(body); got != body {
		t.Errorf("%q", got)
	}
}

func TestAnyProseSurvivesAnyClutter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		prose := rapid.StringMatching(`[A-Z][a-z]{0,5}( [x-z]{1,5}){2,9}[.?](\n[A-Z]( [x-z]{1,5}){2,9}\.){0,3}`).Draw(t, "prose")
		for name, after := range clutter {
			if got := Clean(prose + after); got != prose {
				t.Fatalf("%s: %q", name, got)
			}
		}
	})
}

func FuzzClean(f *testing.F) {
	for _, after := range clutter {
		f.Add(message + after)
	}
	f.Fuzz(func(t *testing.T, body string) {
		got := Clean(body)
		if len(got) > len(body) || utf8.ValidString(body) && !utf8.ValidString(got) || got == "" && strings.Contains(body, "a") {
			t.Errorf("%q became %q", body, got)
		}
	})
}
