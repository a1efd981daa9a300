package schemas

// The wire forms of Input and Drive.
type (
	InputMessage = inputMessage
	DriveMessage = driveMessage
)
