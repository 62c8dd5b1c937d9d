// Scrambles a bit stream with the polynomial 1 + x^3 + x^4. The receiver locks on by itself, so there is no reset.
module scrambler (
    input  wire clock,
    input  wire data,
    output wire line
);
  reg [3:0] sent;

  assign line = data ^ sent[2] ^ sent[3];

  always @(posedge clock) sent <= {sent[2:0], line};
endmodule
