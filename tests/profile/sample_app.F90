! It makes 7 allreduces of 80 bytes on each rank, and sends 3 messages of 40 bytes from rank 0.
program sample
#if defined(MPI_F08)
  use mpi_f08
#elif defined(MPI)
  use mpi
#else
  include 'mpif.h'
#endif
  integer :: rank, error, call_number
  double precision :: values(10), sums(10)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  values = rank + 1
  do call_number = 1, 7
    call MPI_Allreduce(values, sums, 10, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  do call_number = 1, 3
    if (rank == 0) call MPI_Send(values, 5, MPI_DOUBLE_PRECISION, 1, 0, MPI_COMM_WORLD, error)
    if (rank == 1) call MPI_Recv(values, 5, MPI_DOUBLE_PRECISION, 0, 0, MPI_COMM_WORLD, &
                                 MPI_STATUS_IGNORE, error)
  end do
  if (rank == 0) print '(i0)', nint(sums(1))
  call MPI_Finalize(error)
end program
