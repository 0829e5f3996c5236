package laya

import (
	"strings"

	"github.com/layago/laya-go/internal/email"
)

// Email is a state for [EmailPreset].
type Email struct {
	Subject string `json:"subject"`
	Body    string `json:"body"`
	From    string `json:"from,omitempty"`
}

// NewEmail returns an email whose body has been through [CleanEmail].
func NewEmail(subject, body string) Email {
	return Email{Subject: strings.TrimSpace(subject), Body: CleanEmail(body)}
}

// CleanEmail removes quoted messages, legal notices and the signature from the plain text of an email, so that the
// model's tokens go to what the sender wrote. A body that has nothing else is kept.
func CleanEmail(body string) string { return email.Clean(body) }
