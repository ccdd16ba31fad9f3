// Two potentiometers, on A0 and A1, as MIDI controllers 20 and 21 over USB at 115200 baud.
// Wire the ends of each to 5V and GND, and its wiper to the pin. Tie an unused pin to GND.

const long USB_BAUD = 115200;
const byte CONTROL_CHANGE = 0xB0;
const byte FIRST_CONTROLLER = 20;
const byte KNOBS = 2;
const byte PINS[KNOBS] = {A0, A1};
const int JITTER = 5;  // of 1023; less than the 8 that make one MIDI step

int lastReading[KNOBS];

void setup() {
  Serial.begin(USB_BAUD);
  for (byte knob = 0; knob < KNOBS; knob++) {
    lastReading[knob] = analogRead(PINS[knob]);
  }
}

void loop() {
  for (byte knob = 0; knob < KNOBS; knob++) {
    int reading = analogRead(PINS[knob]);
    if (abs(reading - lastReading[knob]) > JITTER) {
      lastReading[knob] = reading;
      Serial.write(CONTROL_CHANGE);
      Serial.write(FIRST_CONTROLLER + knob);
      Serial.write(reading / 8);
    }
  }
  delay(5);
}
