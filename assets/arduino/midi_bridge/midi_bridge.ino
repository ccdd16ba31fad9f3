// DIN MIDI in on pin 2, through an opto-isolator; the same bytes out over USB at 115200 baud.
// For an Uno or a Nano. The wiring is in docs/arduino.md.

#include <SoftwareSerial.h>

const byte MIDI_IN_PIN = 2;
const byte UNUSED_OUT_PIN = 3;  // SoftwareSerial insists on one
const long MIDI_BAUD = 31250;
const long USB_BAUD = 115200;

// The hardware serial port belongs to USB, so MIDI needs one in software.
SoftwareSerial midi(MIDI_IN_PIN, UNUSED_OUT_PIN);

void setup() {
  Serial.begin(USB_BAUD);
  midi.begin(MIDI_BAUD);
}

void loop() {
  // Raw bytes, and nothing else: at full rate only a few microseconds are left between two of them.
  while (midi.available()) {
    Serial.write(midi.read());
  }
}
