module wrr_arbiter (
    input  logic       clk,
    input  logic       rst_n,
    input  logic [3:0] req,
    input  logic [7:0] weights,
    input  logic       stall,
    output logic [3:0] grant,
    output logic       busy
);
  logic [1:0] last, winner, credit;
  logic [3:0] after_last, candidates;
  logic keeps;

  assign after_last = req & (4'b1110 << last);
  assign candidates = |after_last ? after_last : req;

  always_comb begin
    if (candidates[0]) winner = 2'd0;
    else if (candidates[1]) winner = 2'd1;
    else if (candidates[2]) winner = 2'd2;
    else winner = 2'd3;
  end

  assign keeps = |(grant & req) && credit != 2'd0;
  assign busy  = |grant;

  always_ff @(posedge clk) begin
    if (!rst_n) begin
      grant  <= 4'b0000;
      last   <= 2'd3;
      credit <= 2'd0;
    end else if (!stall) begin
      if (keeps) begin
        credit <= credit - 2'd1;
      end else if (|req) begin
        grant  <= 4'b0001 << winner;
        last   <= winner;
        credit <= weights[{winner, 1'b0}+:2];
      end else begin
        grant <= 4'b0000;
      end
    end
  end
endmodule
