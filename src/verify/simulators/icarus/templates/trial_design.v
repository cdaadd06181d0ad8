// Shows that a simulator runs, and has four states.
module trial;
  reg unset;
  initial $display("unset is %b", unset);
endmodule
