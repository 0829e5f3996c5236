package queue

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
)

// selfSigned is a certificate for loopback that is its own authority, for a server or a client.
func selfSigned(t *testing.T) (certPath, keyPath string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	save := func(kind string, der []byte) string {
		return writeFile(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return save("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))),
		save("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

// operated returns the settings of a server that trusts an operator, and the credentials of one of its users.
func operated(t *testing.T) (settings, credsPath string) {
	operator, system, account, user := must(nkeys.CreateOperator()), must(nkeys.CreateAccount()), must(nkeys.CreateAccount()), must(nkeys.CreateUser())
	claims := jwt.NewAccountClaims(must(account.PublicKey()))
	claims.Limits.DiskStorage = -1
	settings = fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %[2]s: %q, %s: %q }",
		writeFile(t, must(jwt.NewOperatorClaims(must(operator.PublicKey())).Encode(operator))),
		must(system.PublicKey()), must(jwt.NewAccountClaims(must(system.PublicKey())).Encode(operator)), claims.Subject, must(claims.Encode(operator)))
	token := must(jwt.NewUserClaims(must(user.PublicKey())).Encode(account))
	return settings, writeFile(t, string(must(jwt.FormatUserConfig(token, must(user.Seed())))))
}

func TestEachKindOfCredentialOpensAServerThatRefusesStrangers(t *testing.T) {
	cert, key := selfSigned(t)
	operator, creds := operated(t)
	user := must(nkeys.CreateUser())
	for name, c := range map[string]struct {
		settings string
		env      map[string]string
	}{
		"token": {`authorization { token: secret }`, map[string]string{"NATS_TOKEN_FILE": writeFile(t, "\xef\xbb\xbfsecret\r\n")}},
		"password with limited permissions": {
			`authorization { users: [{user: u, password: "p,/@", permissions: {publish: ["laya.>", "$JS.>", "_INBOX.>"], subscribe: ["laya.>", "_INBOX.>"]}}] }`,
			map[string]string{"NATS_USER": "u", "NATS_PASSWORD": "p,/@"},
		},
		"nkey":  {fmt.Sprintf("authorization { users: [{nkey: %s}] }", must(user.PublicKey())), map[string]string{"NATS_NKEY": writeFile(t, string(must(user.Seed())))}},
		"creds": {operator, map[string]string{"NATS_CREDS": creds}},
		"certificate": {
			fmt.Sprintf("tls { cert_file: %q, key_file: %q, ca_file: %[1]q, verify: true, timeout: 60 }", cert, key),
			map[string]string{"NATS_CA": cert, "NATS_CERT": cert, "NATS_KEY": key},
		},
	} {
		t.Run(name, func(t *testing.T) {
			url := startServer(t, c.settings)
			if _, err := Connect(t.Context(), url, Config{}); err == nil {
				t.Fatal("a stranger was let in")
			}
			for variable, value := range c.env {
				t.Setenv(variable, value)
			}
			p := connect(t, url, Config{Options: must(EnvironmentOptions())})
			p.work(tiny(), Worker{})
			expectLocal(t, must(p.collect(tinyJob(), rowsOf(numbered(2)))), numbered(2), nil)
		})
	}
}

func TestErrorsShowNoSecret(t *testing.T) {
	host := strings.TrimPrefix(startServer(t, "authorization { user: u, password: right }"), "nats://")
	must(Connect(t.Context(), "nats://u:right@"+host, Config{})).Close()
	for _, url := range []string{"nats://u:hunter2@", "nats://hunter2@", "nats://u:hunter2%zz@", "nats://u:hunter2/x@", "u:hunter2#@", "nats://u:hunter2,x@"} {
		if _, err := Connect(t.Context(), url+host, Config{Await: true}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", url, err)
		}
	}
	for _, variable := range []string{"NATS_PASSWORD", "NATS_TOKEN_FILE", "NATS_NKEY", "NATS_CREDS", "NATS_KEY"} {
		t.Setenv(variable, "hunter2")
		if _, err := EnvironmentOptions(); err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), variable) {
			t.Errorf("%s: %v", variable, err)
		}
		t.Setenv(variable, "")
	}
}
