"""One compiled dense-network kernel for the DBN and the DNN, and RBM pre-training."""
