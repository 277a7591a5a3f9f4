package access

import (
	"strings"

	"aurora-sql/internal/base/sqlerr"
)

const connectOutName = "aurora_connect"

// IsPredefined is true of the roles that stand for a power, and cannot be altered.
func (id RoleID) IsPredefined() bool { return id > BootstrapSuperuser && id < firstUserRole }

func checkNotReserved(name string) error {
	if strings.HasPrefix(name, "pg_") {
		return sqlerr.New(sqlerr.ReservedName, `role name "%s" is reserved`, name).WithDetail(`Role names starting with "pg_" are reserved.`)
	}
	return nil
}

func (d *Draft) checkNotPredefined(id RoleID) error {
	if err := checkNotReserved(d.Name(id)); err != nil || !id.IsPredefined() {
		return err
	}
	return sqlerr.New(sqlerr.ReservedName, `role name "%s" is reserved`, d.Name(id)).WithDetail("It is a predefined role.")
}

// nameConnectOut gives ConnectOut its name. A release that lacked the role may have let a user create one of that name,
// which must not gain the power. As long as that has the name, ConnectOut has one that no user can take.
func (d *Draft) nameConnectOut() {
	name := connectOutName
	for _, role := range d.roles {
		if role.Name == connectOutName && role.ID != ConnectOut {
			name = "pg_" + connectOutName
		}
	}
	if d.Name(ConnectOut) != name {
		d.editRole(ConnectOut).Name = name
	}
}
