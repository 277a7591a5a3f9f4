package types

// IsReference is true of the kinds, such as regclass, whose values are OIDs that are shown as names.
// Such a value holds the name too, as package codec describes, so showing it needs no catalog.
func (k Kind) IsReference() bool { return k >= RegClass && k <= RegRole }

// IsVector is true of int2vector and oidvector, which are packed as arrays are but count from 0.
func (k Kind) IsVector() bool { return k == Int2Vector || k == OIDVector }

// AsArray is the kind of array that a vector is. Any other kind is its own.
func (k Kind) AsArray() Kind {
	switch k {
	case Int2Vector:
		return Int2.Array()
	case OIDVector:
		return OID.Array()
	}
	return k
}

// All lists the kinds, those of arrays last.
func All() (list []Kind) {
	for k, info := range kinds {
		if info.oid != 0 {
			list = append(list, Kind(k))
		}
	}
	return list
}
