package pgwire

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"aurora-sql/internal/base/sqlerr"
)

var errMalformed = sqlerr.New(sqlerr.ProtocolViolation, "invalid message format")

// commands handles messages until the connection has to end, and returns why.
func (c *conn) commands() error {
	c.sendReady()
	for c.life.Err() == nil {
		if !c.in.ready() {
			c.resetCancel()
		}
		kind, body, err := c.in.next()
		if c.endIdling(); err == nil {
			err = c.handle(kind, body)
		} else if tooLarge, ok := errors.AsType[droppedMessage](err); ok {
			err = c.refuse(kind, tooLarge)
		}
		c.in.account.Release()
		if err != nil {
			return err
		}
	}
	return context.Cause(c.life)
}

// handle returns an error only if the connection cannot go on.
func (c *conn) handle(kind byte, body []byte) error {
	if c.skipping && kind != msgSync && kind != msgTerminate {
		return nil
	}
	switch kind {
	case msgQuery:
		return c.query(body)
	case msgParse:
		return c.parse(body)
	case msgBind:
		return c.bind(body)
	case msgDescribe:
		return c.describe(body)
	case msgExecute:
		return c.execute(body)
	case msgClose:
		return c.close(body)
	case msgSync:
		c.skipping = false
		c.conclude(c.run(c.session.Sync), "")
	case msgFlush:
		return c.out.flush()
	case msgFunctionCall:
		c.conclude(sqlerr.Unsupported("the function call protocol"), "")
	case msgTerminate:
		return errClientLeft
	}
	return nil // the rest of a COPY that has failed
}

// refuse answers a message that there is no memory for.
func (c *conn) refuse(kind byte, size droppedMessage) error {
	err := c.server.memory.Refuse("a message from the client", int64(size)).WithHint("Send it in parts, or load the rows with COPY.")
	switch {
	case c.skipping:
	case kind == msgQuery:
		c.conclude(err, "")
	default:
		return c.failStep(err)
	}
	return nil
}

// conclude ends a message that is answered with ReadyForQuery.
func (c *conn) conclude(err error, text string) {
	if err != nil {
		c.sendError(err, text)
	}
	c.sendReady()
}

// step runs one message of the extended protocol.
func (c *conn) step(text string, work func(context.Context) error) error {
	c.texts.current = text
	err := c.run(work)
	c.texts.current = ""
	if err == nil {
		return nil
	}
	c.sendError(err, text)
	c.skipping = true
	return c.out.flush() // the client's own Flush will be skipped
}

// failStep refuses a message of the extended protocol.
func (c *conn) failStep(err error) error {
	return c.step("", func(context.Context) error { return err })
}

// decode converts the texts of a message from the client's character set to UTF-8.
func (c *conn) decode(texts ...*string) (err error) {
	for _, text := range texts {
		if *text, err = c.charset.Decode(*text); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) query(body []byte) error {
	var message pgproto3.Query
	if message.Decode(body) != nil {
		return errMalformed
	}
	if err := c.decode(&message.String); err != nil {
		c.conclude(err, "")
		return nil
	}
	c.texts.current = message.String
	c.conclude(c.run(func(ctx context.Context) error { return c.session.Query(ctx, message.String) }), message.String)
	c.texts.current = ""
	return nil
}

func (c *conn) parse(body []byte) error {
	var message pgproto3.Parse
	if message.Decode(body) != nil {
		return errMalformed
	}
	if err := c.decode(&message.Name, &message.Query); err != nil {
		return c.failStep(err)
	}
	return c.step(message.Query, func(ctx context.Context) error {
		if err := c.session.Parse(ctx, message.Name, message.Query, message.ParameterOIDs); err != nil {
			return err
		}
		c.texts.statements.set(message.Name, message.Query)
		c.out.put(&pgproto3.ParseComplete{})
		return nil
	})
}

func (c *conn) bind(body []byte) error {
	var message pgproto3.Bind
	if message.Decode(body) != nil {
		return errMalformed
	}
	if err := c.decode(&message.PreparedStatement, &message.DestinationPortal); err != nil {
		return c.failStep(err)
	}
	text := c.texts.statements[message.PreparedStatement]
	return c.step(text, func(ctx context.Context) error {
		binding, err := newBinding(&message)
		if err != nil {
			return err
		}
		if err := c.session.Bind(ctx, binding); err != nil {
			return err
		}
		c.texts.portals.set(binding.Portal, text)
		c.out.put(&pgproto3.BindComplete{})
		return nil
	})
}

func newBinding(message *pgproto3.Bind) (b Binding, err error) {
	b = Binding{Portal: message.DestinationPortal, Statement: message.PreparedStatement, Parameters: message.Parameters}
	if b.BinaryParameters, err = binaryFormats(message.ParameterFormatCodes); err != nil {
		return b, err
	}
	switch formats, parameters := len(b.BinaryParameters), len(b.Parameters); formats {
	case parameters:
	case 0:
		b.BinaryParameters = make([]bool, parameters)
	case 1:
		b.BinaryParameters = slices.Repeat(b.BinaryParameters, parameters)
	default:
		return b, sqlerr.New(sqlerr.ProtocolViolation, "bind message has %d parameter formats but %d parameters", formats, parameters)
	}
	b.BinaryResults, err = binaryFormats(message.ResultFormatCodes)
	return b, err
}

func binaryFormats(codes []int16) ([]bool, error) {
	binary := make([]bool, len(codes))
	for i, code := range codes {
		if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
		binary[i] = code == pgproto3.BinaryFormat
	}
	return binary, nil
}

// What Describe and Close can name.
const (
	statementObject = 'S'
	portalObject    = 'P'
)

func (c *conn) describe(body []byte) error {
	var message pgproto3.Describe
	if message.Decode(body) != nil {
		return errMalformed
	}
	if err := c.decode(&message.Name); err != nil {
		return c.failStep(err)
	}
	text := c.texts.statements[message.Name]
	if message.ObjectType == portalObject {
		text = c.texts.portals[message.Name]
	}
	return c.step(text, func(context.Context) error {
		columns, err := c.describeObject(message.ObjectType, message.Name)
		switch {
		case err != nil:
		case columns == nil:
			c.out.put(&pgproto3.NoData{})
		default:
			c.Describe(columns)
		}
		return err
	})
}

func (c *conn) describeObject(kind byte, name string) ([]Column, error) {
	switch kind {
	case portalObject:
		return c.session.DescribePortal(name)
	case statementObject:
		parameterOIDs, columns, err := c.session.DescribeStatement(name)
		if err == nil {
			c.out.put(&pgproto3.ParameterDescription{ParameterOIDs: parameterOIDs})
		}
		return columns, err
	}
	return nil, sqlerr.New(sqlerr.ProtocolViolation, "invalid DESCRIBE message subtype %d", kind)
}

func (c *conn) execute(body []byte) error {
	var message pgproto3.Execute
	if message.Decode(body) != nil {
		return errMalformed
	}
	if err := c.decode(&message.Portal); err != nil {
		return c.failStep(err)
	}
	maxRows := max(int64(int32(message.MaxRows)), 0)
	return c.step(c.texts.portals[message.Portal], func(ctx context.Context) error {
		return c.session.Execute(ctx, message.Portal, maxRows)
	})
}

func (c *conn) close(body []byte) error {
	var message pgproto3.Close
	if message.Decode(body) != nil {
		return errMalformed
	}
	if err := c.decode(&message.Name); err != nil {
		return c.failStep(err)
	}
	return c.step("", func(context.Context) error {
		switch message.ObjectType {
		case statementObject:
			c.session.CloseStatement(message.Name)
			delete(c.texts.statements, message.Name)
		case portalObject:
			c.session.ClosePortal(message.Name)
			delete(c.texts.portals, message.Name)
		default:
			return sqlerr.New(sqlerr.ProtocolViolation, "invalid CLOSE message subtype %d", message.ObjectType)
		}
		c.out.put(&pgproto3.CloseComplete{})
		return nil
	})
}
