package language

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

func detect(texts ...string) Detection { return Detect(slices.Values(texts)) }

const englishLine = "The nightly job finished without any errors and the report was sent to the team. "

func expect(t *testing.T, want Verdict, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if d := detect(text); d.Verdict != want {
			t.Errorf("%q: %+v, want verdict %d", text, d, want)
		}
	}
}

func expectNotEnglish(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if d := detect(text); d.Verdict == English {
			t.Errorf("%q is taken for English", text)
		}
	}
}

func TestEnglishIsKnownEvenWhenShortShoutedOrFullOfNames(t *testing.T) {
	expect(t, English, "thank you", "wrong charge", "I was charged twice, refund me.", "WHERE IS MY MONEY",
		"Please send the invoice to José Hernández in São Paulo", "we met at a café, which wasn’t cheap",
		"the delay is about 5 μs for each call", "Please add 田中 to the weekly meeting",
		"I have not been able to sign in since this morning.\n\nThanks,\nGiuseppe Rossi\nVia Della Spiga 12, Milano")
}

func TestLanguagesInLatinLettersAreNamed(t *testing.T) {
	for code, text := range map[string]string{
		"de": "Ich möchte mein Geld zurück, die Lieferung ist nie angekommen",
		"fr": "je n'arrive pas à me connecter depuis hier soir",
		"es": "me han cobrado dos veces y quiero que me devuelvan el dinero",
		"pt": "nao consigo entrar na minha conta desde ontem",
		"nl": "ik kan sinds gisteren niet meer inloggen",
		"pl": "nie mogę się zalogować na swoje konto",
	} {
		if d := detect(text); d.Verdict != Other || d.Language != code || d.Script != Latin || d.Passage != "" {
			t.Errorf("%q: %+v, want %s", text, d, code)
		}
	}
}

func TestAnyLetterThatIsNotLatinCountsAsAnotherScript(t *testing.T) {
	for text, script := range map[string]string{
		"Բարեւ": "armenian", "ｺﾝﾆﾁﾊ": "katakana", "ᏣᎳᎩ": "cherokee", "ｈｅｌｌｏ": otherScript, "好": "han",
		"请看 https://example.com/a-very-long/path?with=words&in=it": "han", "мой iPhone сломался": "cyrillic",
	} {
		if d := detect(text); d.Verdict != Other || d.Script != script {
			t.Errorf("%q: %+v, want script %s", text, d, script)
		}
	}
}

func TestTextWithoutLettersIsUndecided(t *testing.T) {
	for _, text := range []string{"", "12345", "3.14 + 2 = ?", "🙂 👍", "\xff"} {
		if d := detect(text); d != (Detection{Script: NoScript}) {
			t.Errorf("%q: %+v", text, d)
		}
	}
}

func TestShortForeignCommandsAreNotEnglish(t *testing.T) {
	expectNotEnglish(t, "Licht ausschalten", "Trimite factura azi", "hola", "no funciona", "is dit in orde", "was ist das")
}

func TestAddressesAndIdentifiersAreNotWords(t *testing.T) {
	for _, text := range []string{"example.com shop.example.com", "the.one@which.com", "https://that.com/with-the?and=you", "the_thing x86"} {
		if d := detect(text); d != (Detection{Script: Latin}) {
			t.Errorf("%q: %+v", text, d)
		}
	}
	expect(t, English, "please check nao.consigo.entrar.com.br and minha@conta.com")
}

func TestSchwaAndDottedIAreLettersInBothCases(t *testing.T) {
	expect(t, Other, "MƏN VƏ SİZ İLƏ", "mən və siz ilə", "mən və si\u0307z i\u0307lə")
}

func TestAcronymsNameNoLanguage(t *testing.T) {
	if d := detect("LOS LAS EL DES"); d.Language != "" || d.Verdict == English {
		t.Errorf("%+v", d)
	}
}

func TestVietnameseIsNotEnglishInEitherNormalForm(t *testing.T) {
	const text = "Tạm biệt bạn nhé"
	expect(t, Other, text, norm.NFD.String(text), "tam biet ban nhe")
}

func TestOneForeignSentenceOutweighsAnyAmountOfEnglish(t *testing.T) {
	log := strings.Repeat(englishLine, 500)
	expect(t, English, log)
	for _, sentence := range []string{"Meine Karte funktioniert nicht.", "MEINE KARTE FUNKTIONIERT NICHT.", "Верните деньги.", "请给我退款。"} {
		for _, texts := range [][]string{{log, sentence}, {sentence, log}, {log + sentence + " " + log}} {
			if d := detect(texts...); d.Verdict != Other || d.Passage != sentence {
				t.Errorf("%q: %+v", sentence, d)
			}
		}
	}
	if d := detect(log, "Иван Петров", "Giuseppe Rossi"); d.Verdict != English {
		t.Errorf("names outweighed the text: %+v", d)
	}
}

func TestCodesThatNameNoLanguageDecideNothing(t *testing.T) {
	for want, codes := range map[Verdict][]string{
		Undecided: {"", " ", "C", "C.UTF-8", "POSIX", "und", "und-Latn", "mul", "zxx"},
		English:   {"en", "en\u3000", "EN-gb", "en_US.UTF-8", "eng", "English"},
		Other:     {"de", "pt-BR", "enm", "zh_CN.GB2312"},
	} {
		for _, code := range codes {
			if got := OfCode(code); got != want {
				t.Errorf("%q: %d, want %d", code, got, want)
			}
		}
	}
}

func TestRememberedWordsScoreAsNewOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.StringMatching(`[a-cA-Cé]{1,3}`)).Draw(t, "words"), " ")
		var fresh, remembered evidence
		(&scanner{scored: -len(text)}).readSentence(text, &fresh)
		(&scanner{scored: rememberAfter}).readSentence(text, &remembered)
		if fresh != remembered {
			t.Fatalf("%+v, then %+v", fresh, remembered)
		}
	})
}

func FuzzDetect(f *testing.F) {
	for _, seed := range []string{englishLine, "a://", "é\u0301\xff.b", "Բարեւ x_1?", strings.Repeat("\u0344", 40)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := detect(text)
		if !strings.Contains(text, d.Passage) || d.NonLatinShare > 1 || (d.Language == "en") != (d.Verdict == English) {
			t.Errorf("%+v", d)
		}
		if d := detect(text, "Meine Karte funktioniert nicht"); d.Verdict != Other {
			t.Errorf("with a German sentence: %+v", d)
		}
	})
}

func BenchmarkDetect(b *testing.B) {
	for name, text := range map[string]string{"message": englishLine, "5MB": strings.Repeat(englishLine, 5<<20/len(englishLine))} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				detect(text)
			}
		})
	}
}
