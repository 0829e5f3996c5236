package queue

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/layago/laya-go/internal/textfile"
)

const maxSecretBytes = 64 << 10

// Login is a user with a password, or a token, or neither.
type Login struct{ User, Password, Token string }

// EnvironmentLogin reads NATS_USER, NATS_PASSWORD and NATS_TOKEN. NATS_PASSWORD_FILE and NATS_TOKEN_FILE name files
// that hold the last two.
func EnvironmentLogin() (Login, error) {
	password, passwordErr := secret("NATS_PASSWORD")
	token, tokenErr := secret("NATS_TOKEN")
	login := Login{os.Getenv("NATS_USER"), password, token}
	switch {
	case passwordErr != nil || tokenErr != nil:
		return Login{}, errors.Join(passwordErr, tokenErr)
	case (login.User == "") != (password == ""):
		return Login{}, errors.New("set both NATS_USER and NATS_PASSWORD, or neither")
	case password != "" && token != "":
		return Login{}, errors.New("set NATS_PASSWORD or NATS_TOKEN, not both")
	}
	return login, nil
}

// Option presents the login to a server.
func (l Login) Option() nats.Option {
	return func(o *nats.Options) error {
		o.User, o.Password, o.Token = l.User, l.Password, l.Token
		return nil
	}
}

func secret(variable string) (string, error) {
	value, path := os.Getenv(variable), os.Getenv(variable+"_FILE")
	if path == "" {
		return value, nil
	} else if value != "" {
		return "", fmt.Errorf("set %s or %[1]s_FILE, not both", variable)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", unreadable(variable+"_FILE", err)
	}
	defer f.Close()
	text, err := textfile.ReadAll(f, variable+"_FILE", maxSecretBytes)
	if value = strings.TrimSpace(string(text)); err == nil && value == "" {
		err = fmt.Errorf("%s_FILE names an empty file", variable)
	}
	return value, err
}

// unreadable leaves out the path, which may be the secret itself, put in the wrong variable.
func unreadable(variable string, pathErr error) error {
	return fmt.Errorf("%s does not name a file that can be read: %w", variable, errors.Unwrap(pathErr))
}

// EnvironmentOptions reads the variables of [EnvironmentLogin], and those that name files: NATS_CREDS (a user's JWT and
// seed), NATS_NKEY (a seed), NATS_CA (the authorities to trust), and NATS_CERT with NATS_KEY (a client certificate).
func EnvironmentOptions() ([]nats.Option, error) {
	login, err := EnvironmentLogin()
	if err != nil {
		return nil, err
	}
	paths := map[string]string{}
	for _, variable := range []string{"NATS_CREDS", "NATS_NKEY", "NATS_CA", "NATS_CERT", "NATS_KEY"} {
		if paths[variable] = os.Getenv(variable); paths[variable] != "" {
			if _, err := os.Stat(paths[variable]); err != nil {
				return nil, unreadable(variable, err)
			}
		}
	}
	options := []nats.Option{login.Option()}
	if path := paths["NATS_CREDS"]; path != "" {
		options = append(options, nats.UserCredentials(path))
	}
	if path := paths["NATS_NKEY"]; path != "" {
		option, err := nats.NkeyOptionFromSeed(path)
		if err != nil {
			return nil, fmt.Errorf("NATS_NKEY: %w", err)
		}
		options = append(options, option)
	}
	if path := paths["NATS_CA"]; path != "" {
		options = append(options, nats.RootCAs(path))
	}
	if cert, key := paths["NATS_CERT"], paths["NATS_KEY"]; (cert == "") != (key == "") {
		return nil, errors.New("set both NATS_CERT and NATS_KEY, or neither")
	} else if cert != "" {
		options = append(options, nats.ClientCert(cert, key))
	}
	return options, nil
}
