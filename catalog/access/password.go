package access

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"strconv"

	"github.com/xdg-go/scram"

	"aurora-sql/internal/base/sqlerr"
)

const (
	// The first two are PostgreSQL's, so a verifier that a client has made looks like any other.
	iterations = 4096
	saltSize   = 16
	secretSize = 32
	// maxIterations bounds the work of checking a plain password against a client's own verifier.
	maxIterations = 1_000_000
)

// Verifier is what SCRAM-SHA-256 keeps of a password.
type Verifier struct {
	Iterations int    `json:"iterations"`
	Salt       []byte `json:"salt"`
	StoredKey  []byte `json:"stored_key"`
	ServerKey  []byte `json:"server_key"`
}

var (
	verifierText = regexp.MustCompile(`^SCRAM-SHA-256\$(\d+):([^$]+)\$([^:]+):(.+)$`)
	md5Text      = regexp.MustCompile(`^md5[0-9a-f]{32}$`)
)

// newVerifier takes a password, or a verifier in PostgreSQL's form. It gives nil for an empty password.
func newVerifier(text string) (*Verifier, error) {
	switch given := parseVerifier(text); {
	case text == "":
		return nil, nil
	case md5Text.MatchString(text):
		return nil, sqlerr.Unsupported("an MD5 password hash").WithHint("Give the password itself, or a SCRAM-SHA-256 verifier.")
	case given == nil:
		return hash(text, randomBytes(saltSize), iterations)
	case given.Iterations < 1 || given.Iterations > maxIterations:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "a password verifier must have from 1 to %d iterations", maxIterations)
	case given.Matches(""):
		return nil, nil
	default:
		return given, nil
	}
}

// parseVerifier gives nil if the text is not one, and so is a password.
func parseVerifier(text string) *Verifier {
	parts := verifierText.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	v := &Verifier{}
	v.Iterations, _ = strconv.Atoi(parts[1]) // out of range if it overflows
	for i, field := range []*[]byte{&v.Salt, &v.StoredKey, &v.ServerKey} {
		var err error
		if *field, err = base64.StdEncoding.DecodeString(parts[2+i]); err != nil {
			return nil
		}
	}
	if len(v.StoredKey) != sha256.Size || len(v.ServerKey) != sha256.Size {
		return nil
	}
	return v
}

func hash(password string, salt []byte, rounds int) (*Verifier, error) {
	client, err := scram.SHA256.NewClientUnprepped("", PreparePassword(password), "")
	if err != nil {
		return nil, err
	}
	keys, err := client.GetStoredCredentialsWithError(scram.KeyFactors{Salt: string(salt), Iters: rounds})
	return &Verifier{Iterations: rounds, Salt: salt, StoredKey: keys.StoredKey, ServerKey: keys.ServerKey}, err
}

// Matches checks a plain password.
func (v *Verifier) Matches(password string) bool {
	other, err := hash(password, v.Salt, v.Iterations)
	return err == nil && hmac.Equal(other.StoredKey, v.StoredKey)
}

// Credentials is the verifier as a SCRAM exchange takes it.
func (v *Verifier) Credentials() *scram.StoredCredentials {
	return &scram.StoredCredentials{
		KeyFactors: scram.KeyFactors{Salt: string(v.Salt), Iters: v.Iterations}, StoredKey: v.StoredKey, ServerKey: v.ServerKey,
	}
}

// Challenge returns the verifier that a user's password must match at the time now, and the role that the user then
// gets. If the user cannot log in by password, the verifier is a decoy that matches nothing. A decoy's salt is the same
// at every attempt, like a real one, so a client cannot tell which names exist.
func (p *Policy) Challenge(user string, now int64) (RoleID, *Verifier) {
	salt := hmac.New(sha256.New, p.common.Secret)
	salt.Write([]byte(user))
	decoy := &Verifier{iterations, salt.Sum(nil)[:saltSize], randomBytes(sha256.Size), randomBytes(sha256.Size)}
	role, _ := p.Lookup(user)
	if role == nil || role.Password == nil {
		return Public, decoy
	}
	if role.ValidUntil != nil && *role.ValidUntil < now {
		decoy.Salt, decoy.Iterations = role.Password.Salt, role.Password.Iterations
		return Public, decoy
	}
	return role.ID, role.Password
}

// HasUserRoles reports whether any role exists besides those that every server has.
func (p *Policy) HasUserRoles() bool {
	for id := range p.roles {
		if id >= firstUserRole {
			return true
		}
	}
	return false
}

// CheckLogin makes sure that a role, once it has authenticated, may use the database.
func (p *Policy) CheckLogin(id RoleID) error {
	switch role := p.roles[id]; {
	case role == nil:
		return sqlerr.New(sqlerr.InvalidAuthorization, "role with OID %d does not exist", id)
	case !role.Login:
		return sqlerr.New(sqlerr.InvalidAuthorization, `role "%s" is not permitted to log in`, role.Name)
	case !p.Has(id, Database.Object, Connect):
		return denied(`permission denied for database "%s"`, Database.Label).WithDetail("User does not have CONNECT privilege.")
	}
	return nil
}

func randomBytes(n int) []byte {
	random := make([]byte, n)
	_, _ = rand.Read(random) // never fails
	return random
}
